"""Completion, help and the messages for slips, as a client gets them."""

import os

from client import PATIENCE, wait_until

FIT = '%%\nfit := nb.Fit("f")\n'


def completions(kernel, cell):
    """Return each line that Tab could make of the one with the cursor, which is at ‸ or else at the end."""
    before, _, after = cell.partition("‸")
    reply = kernel.finish(kernel.client.complete(before + after, len(before))).reply
    assert reply["cursor_end"] == len(before)
    return [(before[: reply["cursor_start"]] + match).split("\n")[-1] for match in reply["matches"]]


def test_go_completes_from_the_first_question(kernel):
    assert "fit.Impute" in completions(kernel, FIT + "fit.")
    assert completions(kernel, FIT + "fmt.Println(fit.Sav") == ["fmt.Println(fit.Save"]
    assert completions(kernel, FIT + 'fmt.Print("é🙂", fit.Sav‸)') == ['fmt.Print("é🙂", fit.Save']
    for package in ["nb.", "hnfa.", "plotting.", "dataset.", "prior."]:
        offered = completions(kernel, "%%\n" + package)
        assert offered
        assert not [line for line in offered if line.startswith((package + "Test", package + "Fuzz"))]


def test_go_completion_knows_what_is_declared(kernel):
    kernel.run('import m "math"\nvar gain = m.Pi\nvar gauge strings.Builder')
    kernel.run("var garbled = nowhere", "error")
    kernel.run("%rm gain")
    assert completions(kernel, "%%\nga") == ["gauge"]
    assert completions(kernel, "%%\ngauge.Res") == ["gauge.Reset"]
    assert completions(kernel, "%%\nm.Hyp") == ["m.Hypot"]
    kernel.run("%reset")
    assert completions(kernel, "%%\ngau") == []


def test_go_help(kernel):
    reply = kernel.finish(kernel.client.inspect('%%\nfmt.Print("🙂", strings.ToUpper(')).reply
    assert "upper case" in reply["data"]["text/markdown"]
    assert "func strings.ToUpper(s string) string" in reply["data"]["text/plain"]


def test_magics_complete_columns_options_and_values(kernel):
    kernel.run("%data macro example:macro\n%fit f macro --model fa --sweeps 1")
    assert "%plot variances f --columns jobs,gdp" in completions(kernel, "%plot variances f --columns jobs,g")
    assert completions(kernel, "%plot cost f --sm") == []
    assert completions(kernel, "%%hnfa m\nlayers:\n  - activation: ") == [
        "  - activation: gauss",
        "  - activation: linear",
    ]


def test_slips_say_what_to_type(kernel):
    for cell, advice in {
        "fit f macro": "%fit f macro",
        "% fit": "%fit",
        "?fit": "%help fit",
        "%prior --between 1 2 --mass 90%": "write 0.9",
        "%fit f example:macro --seed abc": "whole number",
        "%%hnfa m\nlayers:\n  - units: 3\n  - units: 2\n   prune: false": "line 5:",
    }.items():
        assert advice in kernel.run(cell, "error").text
    assert "no effect" in kernel.run("%%hnfa m\nlayers: [{units: 2}]\npriors: {noise: 1}").text


def test_the_hints_after_an_interrupt_and_a_restart_work(kernel):
    request = kernel.client.execute("%fit f example:bars --model hnfa-vm -o saved.hnfa")
    kernel.await_output(request, lambda m: m["msg_type"] == "update_display_data")
    kernel.manager.interrupt_kernel()
    kernel.run(kernel.finish(request).reply["evalue"].splitlines()[-1] + " --sweeps 2")
    kernel.manager.restart_kernel()
    kernel.client.wait_for_ready(timeout=PATIENCE)
    kernel.run(kernel.run("%summary f", "error").reply["evalue"].splitlines()[-1] + "\n%summary f")


def test_a_long_load_shows_progress(kernel):
    os.mkfifo(kernel.cwd / "slow.csv")
    request = kernel.client.execute("%data t slow.csv")
    with (kernel.cwd / "slow.csv").open("w") as pipe:
        pipe.write("a,b\n")

        def feed():
            pipe.write("1,2\n" * 1000)
            pipe.flush()
            while kernel.client.iopub_channel.msg_ready():
                kernel.published.append(kernel.client.get_iopub_msg())
            return any("Reading slow.csv" in str(m["content"].get("data")) for m in kernel.published)

        wait_until(feed, "the load is shown")
    assert "2 columns" in kernel.finish(request).text


def test_a_long_use_of_a_fit_shows_progress(kernel):
    kernel.run("%fit f example:wine --model hnfa-vm --sweeps 50\n%simulate many f --rows 50000")
    request = kernel.client.execute("%score s f many --cells cells.csv")  # minutes of work
    kernel.await_output(request, lambda m: "Applying f" in str(m["content"].get("data")))
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["ename"] == "Interrupted"
