"""Go cells, which the front passes to GoNB."""

import pytest
from client import PATIENCE, SLEEP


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


def test_a_frame_that_arrives_in_pieces_names_its_cell(kernel):
    code = """%%
_, file, line, _ := runtime.Caller(0)
for _, piece := range []string{file, ":", fmt.Sprint(line), "\\n"} {
    print(piece)
    time.Sleep(50 * time.Millisecond)
}"""
    assert "Cell [1] Line 2" in kernel.run(code).text


def test_an_unknown_magic_is_an_error(kernel):
    assert "%help" in kernel.run("%nonesuch", "error").text


def test_an_import_from_outside_explains_autoget(kernel):
    cell = 'import "example.com/elsewhere"\n%%\nelsewhere.Go()'
    assert "%autoget" in kernel.run(cell, "error").text


def test_a_statement_outside_main_explains_where_it_goes(kernel):
    assert "%%" in kernel.run("z := 1", "error").text


def test_unfinished_commands_do_not_cost_the_declarations(kernel):
    kernel.run("const answer = 42")
    for cell in [
        "% ",
        "! \\",
        "%\\",
        "!\t",
        "%%script",
        "%exec\tnowhere",
        '%%writefile ""',
        "%%writefile ~draft\ntext",
    ]:
        assert "GoNB stopped" not in kernel.finish(kernel.client.execute(cell)).text, cell
    assert kernel.run("%%\nfmt.Print(answer)").text == "42"


def test_gonbs_manual_is_behind_help_go(kernel):
    ours, theirs = (str([c["data"] for c in kernel.run(cell).of("display_data")]) for cell in ["%help", "%help go"])
    assert "%help go" in ours
    assert "%autoget" not in ours
    assert "%autoget" in theirs
    assert "--smooth" in kernel.run("%help variances").text


@pytest.mark.parametrize("rest", ["", "\nconst inGo = true"])
def test_cd_moves_both_processes(kernel, rest):
    (kernel.cwd / "Zoë 数").mkdir()
    (kernel.cwd / "Zoë 数" / "t.csv").write_text("a,b\n1,2\n3,5\n4,4\n")
    kernel.run('%cd "Zoë 数"' + rest)
    kernel.run("%data t t.csv")
    assert kernel.run('%%\ntext, _ := os.ReadFile("t.csv")\nfmt.Printf("%.3s", text)').text == "a,b"


def test_the_arguments_of_gonbs_magics_keep_their_characters(kernel):
    kernel.run("%%writefile größe.txt\n价格")
    assert (kernel.cwd / "größe.txt").read_text() == "价格\n"
    kernel.run("%env X=café")
    assert kernel.run('%% naïve\nfmt.Print(os.Getenv("X"), os.Args[1:])').text == "café[naïve]"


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


def test_output_is_never_cut_inside_a_character(kernel):
    cell = """%%
fmt.Print(strings.Repeat("é価🙂", 50000))
for _, b := range []byte("é価🙂") {
    os.Stdout.Write([]byte{b})
    gonbui.DisplayHtml("")
    gonbui.Sync()
}"""
    assert "".join(c["text"] for c in kernel.run(cell).of("stream")) == "é価🙂" * 50001


def test_printing_and_showing_keep_their_order(kernel):
    result = kernel.run('%%\nfor i := range 300 { fmt.Print(strings.Repeat(" ", 9000), 2*i); nb.Show(2*i + 1) }')
    outputs = [m["content"] for m in result.messages if m["msg_type"] in ("stream", "display_data")]
    seen = "".join(c["text"] if "text" in c else " " + c["data"]["text/plain"] for c in outputs)
    assert seen.split() == [str(i) for i in range(600)]


def test_wasm_ends_with_its_cell(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # GoNB writes below the directory of the kernel's launcher
    kernel = start()
    for cell in ["%wasm", "%wasm\n%env"]:  # one with no code, and one that fails
        kernel.finish(kernel.client.execute(cell))
        assert kernel.run("%%\nfmt.Print(1)").text == "1"


def test_must_keeps_an_interrupted_fit(kernel):
    kernel.run("%data macro example:macro")
    request = kernel.client.execute("""%%
model := &hnfa.Model{Layers: []hnfa.Layer{{Units: 5, Activation: hnfa.Linear}}}
wait := func(p hnfa.Progress) { if p.Sweep >= 3 { fmt.Println("learning"); <-nb.Context().Done() } }
fit := nb.Must(model.Fit(nb.Context(), nb.Table("macro"), hnfa.Options{Observer: wait}))
nb.Put("g", fit)""")
    kernel.await_text(request, "learning")
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["ename"] == "Interrupted"
    assert kernel.names() == {"macro", "g"}


def test_showing_a_nil_fit_is_an_error_in_words(kernel):
    text = kernel.run("%%\nvar fit *hnfa.Fit\nnb.Show(fit)", "error").text
    assert "*hnfa.Fit is nil" in text
    assert "goroutine" not in text


def test_questions_are_answered_while_a_cell_runs(kernel):
    kernel.run("%data wine example:wine")
    sleeping = kernel.client.execute(SLEEP)
    kernel.await_text(sleeping, "asleep")
    assert "%summary" in kernel.finish(kernel.client.complete("%summ")).reply["matches"]
    assert "Println" in kernel.finish(kernel.client.complete("%%\nfmt.Pr")).reply["matches"]
    assert kernel.names() == {"wine"}
    assert "error" in kernel.ask("nonesuch", {})
    assert sleeping not in kernel.replies


def test_a_long_tmpdir(start, tmp_path):
    tmp = tmp_path / ("long" * 30)
    tmp.mkdir()
    assert start(tmp).run("%%\nfmt.Print(1)").text == "1"
