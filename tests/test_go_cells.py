"""Go cells, which the front passes to GoNB."""

import pytest
from client import PATIENCE, SLEEP, wait_until


def test_our_packages_and_gonum_need_no_set_up(kernel):
    cell = """%%
spec, _ := prior.Parse("x0.05:0.5::4")
best, _ := optimize.Minimize(optimize.Problem{Func: func(x []float64) float64 { return (x[0] - 3) * (x[0] - 3) }},
    []float64{0}, nil, nil)
fmt.Printf("%v %.2f %v", spec, best.X[0], stat.Mean([]float64{1, 3}, nil))"""
    assert kernel.run(cell).text == "x0.05:0.5::4 3.00 2"


def test_declarations_carry_over_and_errors_name_the_cell(kernel):
    kernel.run("func twice(x int) int { return 2 * x }")
    kernel.run("%data wine example:wine")
    assert kernel.run("%%\nfmt.Print(twice(21))").text == "42"
    kernel.run("%data macro example:macro")
    failed = kernel.run("%%\n\nnowhere()", "error")
    assert failed.reply["execution_count"] == 5
    assert "Cell[5]: Line 3" in failed.text
    assert [m["msg_type"] for m in failed.messages] == ["status", "execute_input", "error", "status"]


def test_a_panic_in_a_cell_is_an_error(kernel):
    assert "Cell [1] Line 2" in kernel.run('%%\npanic("no")', "error").text


def test_an_unknown_magic_is_an_error(kernel):
    assert "%help" in kernel.run("%nonesuch", "error").text


def test_an_import_from_outside_explains_autoget(kernel):
    cell = 'import "example.com/elsewhere"\n%%\nelsewhere.Go()'
    assert "%autoget" in kernel.run(cell, "error").text


def test_a_statement_outside_main_explains_where_it_goes(kernel):
    assert "%%" in kernel.run("z := 1", "error").text


def test_a_bare_percent_does_not_cost_the_declarations(kernel):
    kernel.run("const answer = 42")
    kernel.run("% ")
    assert kernel.run("%%\nfmt.Print(answer)").text == "42"


def test_help_shows_ours_and_then_gonbs(kernel):
    shown = str([c["data"] for c in kernel.run("%help").of("display_data")])
    assert 0 <= shown.index("%fit") < shown.index("%autoget")


@pytest.mark.parametrize("cell", ["%cd inner", "%cd inner\nconst inGo = true"])
def test_cd_moves_both_processes(kernel, cell):
    (kernel.cwd / "inner").mkdir()
    (kernel.cwd / "inner" / "t.csv").write_text("a,b\n1,2\n3,5\n4,4\n")
    kernel.run(cell)
    kernel.run("%data t t.csv")
    assert kernel.run('%%\ntext, _ := os.ReadFile("t.csv")\nfmt.Printf("%.3s", text)').text == "a,b"


ASK = """%%
gonbui.RequestInput("Name?", false)
var name string
fmt.Scan(&name)
fmt.Print("Hello, ", name)"""


def test_input(kernel):
    request = kernel.client.execute(ASK, allow_stdin=True)
    assert kernel.client.get_stdin_msg(timeout=PATIENCE)["content"]["prompt"] == "Name?"
    kernel.client.input("Ada")
    assert kernel.finish(request).text == "Hello, Ada"


def test_input_from_a_client_that_has_none_is_an_error(kernel):
    assert "asked for input" in kernel.finish(kernel.client.execute(ASK, allow_stdin=False)).text


def test_much_output_arrives_whole_and_in_order(kernel):
    lines = kernel.run("%%\nfor i := range 20000 { fmt.Println(i) }").text.split()
    assert lines == [str(i) for i in range(20000)]


def test_go_completion_and_help(kernel):
    cell = '%%\nfmt.Print("🙂")\nstrings.ToUpp'  # the emoji is one code point, two UTF-16 units and four bytes

    def complete():
        reply = kernel.finish(kernel.client.complete(cell)).reply
        return "ToUpper" in reply["matches"] and reply

    reply = wait_until(complete, "gopls completes")
    assert cell[reply["cursor_start"] : reply["cursor_end"]] == "ToUpp"

    def inspect():
        return "upper case" in str(kernel.finish(kernel.client.inspect(cell + 'er("a")', len(cell))).reply["data"])

    wait_until(inspect, "gopls explains")


def test_questions_are_answered_while_a_cell_runs(kernel):
    kernel.run("%data wine example:wine")
    sleeping = kernel.client.execute(SLEEP)
    kernel.await_text(sleeping, "asleep")
    assert "%summary" in kernel.finish(kernel.client.complete("%summ")).reply["matches"]
    assert kernel.finish(kernel.client.complete("%%\nfmt.Pr")).reply["matches"] == []
    assert kernel.names() == {"wine"}
    assert "error" in kernel.ask("nonesuch", {})
    assert sleeping not in kernel.replies


def test_a_long_tmpdir(start, tmp_path):
    tmp = tmp_path / ("long" * 30)
    tmp.mkdir()
    assert start(tmp).run("%%\nfmt.Print(1)").text == "1"
