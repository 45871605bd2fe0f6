"""A real Jupyter client around the installed kernel, with what the tests need of it."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.manager import KernelManager

ROOT = Path(__file__).parent.parent
PATIENCE = 180  # seconds; only a failing test waits this long
SLEEP = '%%\nfmt.Println("asleep")\ntime.Sleep(time.Hour)'

type Message = dict[str, Any]


def wait_until[T](condition: Callable[[], T], what: str) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)
    return result


def alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def descendants(process: psutil.Process, prefix: str = "") -> list[psutil.Process]:
    """Return the living descendants whose names start with prefix."""
    found = []
    for child in process.children(recursive=True):
        try:
            if alive(child) and child.name().startswith(prefix):
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found


@dataclass
class Result:
    reply: dict[str, Any]
    messages: list[Message]

    def of(self, msg_type: str) -> list[dict[str, Any]]:
        return [m["content"] for m in self.messages if m["msg_type"] == msg_type]

    @property
    def text(self) -> str:
        """All that a text front end would show."""
        return "\n".join(
            ["".join(c["text"] for c in self.of("stream"))]
            + [c["data"].get("text/plain", "") for c in self.of("display_data") + self.of("update_display_data")]
            + [line for c in self.of("error") for line in c["traceback"]]
        )


class Kernel:
    """A kernel that works in cwd and keeps its temporary files in tmp."""

    def __init__(self, cwd: Path, tmp: Path, argv: list[str] | None = None) -> None:
        self.cwd, self.tmp = cwd, tmp
        self.manager = KernelManager(kernel_name="hnfalab")
        if argv:
            self.manager.kernel_spec.argv = argv
        self.manager.start_kernel(cwd=cwd, env={**os.environ, "TMPDIR": str(tmp)})
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(timeout=PATIENCE)
        self.published: list[Message] = []
        self.replies: dict[str, dict[str, Any]] = {}

    @property
    def process(self) -> psutil.Process:
        return psutil.Process(self.manager.provisioner.pid)

    def await_output(self, request: str, wanted: Callable[[Message], bool]) -> list[Message]:
        """Return what a request has published, once a wanted message is among it."""
        mine = [m for m in self.published if m["parent_header"].get("msg_id") == request]
        found = any(map(wanted, mine))
        while not found:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            self.published.append(message)
            if message["parent_header"].get("msg_id") == request:
                mine.append(message)
                found = wanted(message)
        return mine

    def await_text(self, request: str, text: str) -> None:
        self.await_output(request, lambda m: m["msg_type"] == "stream" and text in m["content"]["text"])

    def await_idle(self, request: str) -> list[Message]:
        return self.await_output(request, lambda m: m["content"].get("execution_state") == "idle")

    def finish(self, request: str) -> Result:
        while request not in self.replies:
            reply = self.client.get_shell_msg(timeout=PATIENCE)
            self.replies[reply["parent_header"]["msg_id"]] = reply["content"]
        return Result(self.replies[request], self.await_idle(request))

    def send(self, msg_type: str, content: dict[str, Any]) -> str:
        message = self.client.session.msg(msg_type, content)
        self.client.shell_channel.send(message)
        return message["msg_id"]

    def run(self, code: str, status: str = "ok") -> Result:
        result = self.finish(self.client.execute(code))
        assert result.reply["status"] == status, result.text
        return result

    def ask(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        """Ask as the JupyterLab extension does."""
        self.send("comm_open", {"comm_id": "test", "target_name": "hnfalab", "data": {}})
        request = self.send("comm_msg", {"comm_id": "test", "data": {"method": method, "params": params}})
        (answer,) = Result({}, self.await_idle(request)).of("comm_msg")
        return answer["data"]

    def names(self) -> set[str]:
        return {entry["name"] for entry in self.ask("list", {})["result"]["entries"] or []}

    def close(self) -> None:
        self.client.stop_channels()
        if self.manager.has_kernel:
            self.manager.shutdown_kernel()
