"""What can go wrong around a kernel, and that the user's work survives it."""

import json
import os
import signal
import socket
import subprocess
import sys
import uuid
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psutil
import pytest
from client import PATIENCE, ROOT, SLEEP, alive, descendants, wait_until
from jupyter_client.session import Session


def prepare(kernel):
    """Name a table and a fit, and return a check that they and Go cells still work."""
    kernel.run("%data wine example:wine\n%fit f wine --model fa")
    before = kernel.run("%summary f").text

    def intact():
        assert kernel.names() >= {"wine", "f"}
        assert kernel.run("%summary f").text == before
        cell = '%%\nspec, _ := prior.Parse("1:2")\nfmt.Print(spec)'
        assert kernel.run(cell).text.endswith("1:2")

    return intact


def gonb_of(kernel):
    (gonb,) = [p for p in kernel.process.children() if p.name() == "gonb"]
    return gonb


def interrupt(kernel, request):
    kernel.manager.interrupt_kernel()
    result = kernel.finish(request)
    assert result.reply.get("ename") == "Interrupted", result.text
    return result


def assert_nothing_is_left(processes, tmp):
    wait_until(lambda: not any(map(alive, processes)), "every process has ended")
    wait_until(lambda: not any(tmp.iterdir()), "every file is removed")


def test_the_child_dies_during_a_cell(kernel):
    intact = prepare(kernel)
    request = kernel.client.execute(SLEEP)
    kernel.await_text(request, "asleep")
    gonb = gonb_of(kernel)
    orphans = descendants(gonb)
    gonb.kill()
    result = kernel.finish(request)
    assert result.reply["status"] == "error"
    assert "declarations of earlier cells are lost" in result.text
    wait_until(lambda: not any(map(alive, orphans)), "the cell has ended")
    intact()


def test_the_child_dies_between_cells(kernel):
    intact = prepare(kernel)
    kernel.run("const answer = 42")
    gonb = gonb_of(kernel)
    gonb.kill()
    wait_until(lambda: len(list(kernel.tmp.iterdir())) == 1, "the kernel has cleared up after GoNB")
    assert "declarations of earlier cells are lost" in kernel.run("const other = 1").text
    intact()


def test_interrupt_a_running_cell_and_the_queue(kernel):
    intact = prepare(kernel)
    kernel.run("const answer = 42")
    request, queued = kernel.client.execute(SLEEP), kernel.client.execute("%data late example:wine")
    kernel.await_text(request, "asleep")
    interrupt(kernel, request)
    assert kernel.finish(queued).reply == {"status": "aborted", "execution_count": None}
    assert kernel.run("%%\nfmt.Print(answer)").text == "42"
    intact()


def test_a_cell_can_catch_the_interrupt_and_save_its_work(kernel):
    request = kernel.client.execute("""%%
ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
fmt.Println("asleep")
<-ctx.Done()
stop()
time.Sleep(300 * time.Millisecond) // a second signal would end the program here
fmt.Println("saved")""")
    kernel.await_text(request, "asleep")
    assert "saved" in interrupt(kernel, request).text


def test_interrupt_the_compiler(kernel):
    intact = prepare(kernel)
    kernel.run("const answer = 42")
    for directory in kernel.tmp.iterdir():
        os.mkfifo(directory / "gonb_pipe_1")  # as GoNB leaves now and then
    request = kernel.client.execute("%goflags -a\n" + SLEEP)  # -a compiles the standard library again
    wait_until(lambda: descendants(kernel.process, "compile"), "the compiler runs")
    assert "asleep" not in interrupt(kernel, request).text
    assert kernel.run('%goflags ""\n%%\nfmt.Print(answer)').text.endswith("42")
    intact()


@pytest.mark.parametrize("moment", ["start", "end"])
def test_interrupt_at_any_step_of_a_cell(kernel, moment):
    def reached(step):  # or the program has, since a step can pass between two looks
        return descendants(gonb_of(kernel), step) or descendants(kernel.process, "gonb_")

    request = kernel.client.execute(SLEEP)  # while GoNB starts
    kernel.await_output(request, lambda m: m["msg_type"] == "execute_input")
    interrupt(kernel, request)
    kernel.run("const started = true")
    for step in "goimports", "compile", "link", "gonb_":
        request = kernel.client.execute(f'{SLEEP}\n_ = "{uuid.uuid4()}"')  # nothing of it is in Go's cache
        processes = wait_until(partial(reached, step), f"{step} runs")
        if moment == "end":
            tools = [p for p in processes if p not in descendants(kernel.process, "gonb_")]
            wait_until(lambda tools=tools: not any(map(alive, tools)), f"{step} has ended")
        interrupt(kernel, request)
    assert kernel.run("%%\nfmt.Print(1)").text == "1"


def test_interrupt_a_shell_command(kernel):
    request = kernel.client.execute("!echo asleep; sleep 3600; echo awake")
    kernel.await_text(request, "asleep")
    interrupt(kernel, request)


def test_a_cell_that_ignores_interrupts_is_ended(kernel):
    request = kernel.client.execute("!trap '' INT; echo asleep; sleep 3600; echo awake")
    kernel.await_text(request, "asleep")
    kernel.manager.interrupt_kernel()
    assert "ignored the interrupt" in kernel.finish(request).text
    assert kernel.run("%%\nfmt.Print(1)").text == "1"


def test_sigint_interrupts_and_an_idle_kernel_ignores_it(capfd, start):
    kernel = start()  # only now does capfd have the standard error that the kernel inherits
    for send in kernel.manager.interrupt_kernel, partial(kernel.process.send_signal, signal.SIGINT):
        send()
        wait_until(lambda: "ignoring an interrupt" in capfd.readouterr().err, "the kernel has logged it")
    kernel.run("%data wine example:wine")
    request = kernel.client.execute(SLEEP)
    kernel.await_text(request, "asleep")
    kernel.process.send_signal(signal.SIGINT)
    assert kernel.finish(request).reply["ename"] == "Interrupted"


def interrupt_magic(kernel, magic):
    request = kernel.client.execute(magic)
    kernel.await_output(request, lambda m: m["msg_type"] == "update_display_data")  # its progress
    interrupt(kernel, request)


def test_interrupt_a_fit_and_keep_its_state(kernel):
    intact = prepare(kernel)
    kernel.run("%%hnfa wide\nlayers: [{units: 100}, {units: 30}]\nprune: false")
    interrupt_magic(kernel, "%fit long example:patches --model wide")
    kernel.run("%summary long")
    intact()


def test_interrupt_sampling(kernel):
    intact = prepare(kernel)
    interrupt_magic(kernel, "%sample long f --iterations 100000")
    intact()


@pytest.mark.parametrize("reset", ["%reset", "%reset go.mod"])
def test_reset(kernel, reset):
    intact = prepare(kernel)
    kernel.run(reset)
    intact()


def test_reset_forgets_declarations_and_may_head_a_cell(kernel):
    kernel.run("const answer = 42")
    assert kernel.run('%reset\n%%\nspec, _ := prior.Parse("1:2")\nfmt.Print(spec)').text.endswith("1:2")
    assert "undefined: answer" in kernel.run("%%\nfmt.Print(answer)", "error").text


def test_a_panic_in_a_magic(start, tmp_path):
    program = tmp_path / "faulty"
    subprocess.run(["go", "build", "-o", program, "./kernel/internal/front/testdata/faulty"], cwd=ROOT, check=True)
    kernel = start(argv=[str(program), str(Path(sys.prefix, "share", "jupyter")), "{connection_file}"])
    intact = prepare(kernel)
    assert "a fault in hnfalab: planted" in kernel.run("%panic", "error").text
    intact()


def test_a_failed_fit_leaves_the_earlier_one(kernel):
    intact = prepare(kernel)
    (kernel.cwd / "words.csv").write_text("a,b\nx,y\nz,w\n")
    kernel.run("%fit f words.csv", "error")
    intact()


def test_malformed_messages(kernel):
    intact = prepare(kernel)
    kernel.run("const answer = 42")
    session = kernel.client.session

    def signed(header, parent=b"{}", metadata=b"{}", content=b'{"code": "1"}'):
        parts = [header if isinstance(header, bytes) else json.dumps(header).encode(), parent, metadata, content]
        return [b"<IDS|MSG>", session.sign(parts), *parts]

    def header(msg_type="execute_request", **fields):
        return {"msg_id": uuid.uuid4().hex, "msg_type": msg_type, **fields}

    for channel in kernel.client.shell_channel, kernel.client.control_channel, kernel.client.stdin_channel:
        for frames in [
            [b""],
            [b"no delimiter", b"{}"],
            [b"<IDS|MSG>", b"", b"{}"],
            signed(b"not json"),
            signed({}),
            signed(header(username=7)),
            signed(header(), parent=b"[]"),
            signed(header(), metadata=b"3"),
            signed(header(), content=b'"text"'),
            signed(header("nonesuch_request")),
            signed(header("comm_msg"), content=b'{"comm_id": 1}'),
            signed(header("input_reply"), content=b'{"value": 1}'),
        ]:
            channel.socket.send_multipart(frames)

    assert kernel.finish(kernel.send("execute_request", {"code": 7})).reply["status"] == "error"
    assert kernel.finish(kernel.send("complete_request", {"code": []})).reply["status"] == "error"
    for cursor in -5, 1000:
        assert (
            kernel.finish(kernel.send("inspect_request", {"code": "x", "cursor_pos": cursor})).reply["status"] == "ok"
        )
    # GoNB by itself crashes on a request without "silent".
    assert kernel.finish(kernel.send("execute_request", {"code": "%%\nfmt.Print(answer)"})).text == "42"
    intact()


def test_idle_connections_keep_no_client_out(kernel):
    manager = kernel.manager
    with ExitStack() as stack:
        for port in manager.ports:
            stack.enter_context(socket.create_connection((manager.ip, port)))
        late = manager.client(session=Session(key=manager.session.key))
        late.start_channels()
        stack.callback(late.stop_channels)
        late.wait_for_ready(timeout=20)  # sooner than the kernel gives up on the others
        assert late.execute("%who", reply=True, timeout=PATIENCE)["content"]["status"] == "ok"


def test_a_bad_signature_is_ignored(kernel):
    for key in b"not the key", b"":
        stranger = Session(key=key)
        stranger.send(kernel.client.shell_channel.socket, "execute_request", {"code": "%data t example:wine"})
        stranger.send(kernel.client.shell_channel.socket, "shutdown_request", {})
    assert kernel.run("%data wine example:wine").reply["execution_count"] == 1
    assert kernel.names() == {"wine"}


@pytest.mark.parametrize("failing", ["%fit", "%%\nnowhere()"])
def test_an_error_stops_the_queued_cells(kernel, failing):
    # The first cell holds the queue until all are in it.
    cells = ["!until [ -e go ]; do sleep 0.02; done", failing, "%data a example:wine", "const b = 1"]
    requests = [kernel.client.execute(cell) for cell in cells]
    kernel.finish(kernel.client.kernel_info())
    (kernel.cwd / "go").touch()
    assert [kernel.finish(r).reply["status"] for r in requests] == ["ok", "error", "aborted", "aborted"]
    assert kernel.names() == set()

    requests = [kernel.client.execute(cell, stop_on_error=False) for cell in cells[1:]]
    assert [kernel.finish(r).reply["status"] for r in requests] == ["error", "ok", "ok"]


def test_two_kernels_share_no_names(start):
    one, other = start(), start()
    one.run("%data wine example:wine")
    other.run("%data macro example:macro")
    assert (one.names(), other.names()) == ({"wine"}, {"macro"})
    other.run("%fit f wine", "error")


def test_files_are_private(kernel):
    prepare(kernel)()
    assert {path.stat().st_mode & 0o777 for path in kernel.tmp.iterdir()} == {0o700}
    assert not any(kernel.cwd.iterdir())


@pytest.mark.parametrize("end", ["shutdown", "SIGTERM", "SIGKILL"])
def test_a_busy_kernel_leaves_nothing_behind(kernel, end):
    kernel.run("%data wine example:wine")
    kernel.await_text(kernel.client.execute(SLEEP), "asleep")
    front = kernel.process
    assert descendants(front, "gonb_")
    processes = [front, *descendants(front)]
    if end == "shutdown":
        kernel.client.shutdown()
    else:
        kernel.manager.signal_kernel(getattr(signal, end))
    assert_nothing_is_left(processes, kernel.tmp)


def test_restart(kernel):
    kernel.run("%data wine example:wine")
    kernel.run("const answer = 42")
    before = descendants(kernel.process)
    kernel.manager.restart_kernel()
    kernel.client.wait_for_ready(timeout=PATIENCE)
    assert kernel.names() == set()
    assert kernel.run("%%\nfmt.Print(1)").reply["execution_count"] == 1
    wait_until(lambda: not any(map(alive, before)), "the old processes have ended")


LAUNCHER = """
import pathlib, sys, time
from client import Kernel
Kernel(*map(pathlib.Path, sys.argv[1:])).run("const answer = 42")
print("ready", flush=True)
time.sleep(3600)
"""


def test_the_launcher_dies(tmp_path, short_tmp):
    command = [sys.executable, "-c", LAUNCHER, tmp_path, short_tmp]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}  # for the connection file, which it cannot remove
    with subprocess.Popen(command, cwd=ROOT / "tests", env=environment, stdout=subprocess.PIPE) as launcher:
        try:
            assert launcher.stdout.readline() == b"ready\n"
            processes = descendants(psutil.Process(launcher.pid))
            assert any(short_tmp.iterdir())
        finally:
            launcher.kill()
        assert_nothing_is_left(processes, short_tmp)
