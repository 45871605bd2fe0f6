"""Completion, help and the messages for slips, as a client gets them."""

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
