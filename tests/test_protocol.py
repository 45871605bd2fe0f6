"""Jupyter's own conformance suite, and the clients other than JupyterLab."""

import re
import subprocess

import jupyter_kernel_test
import nbformat
import pexpect
import pytest
from client import PATIENCE
from nbclient import NotebookClient

FIT = "%fit f example:wine --model fa"


class TestProtocol(jupyter_kernel_test.KernelTests):
    kernel_name = "hnfalab"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = '%%\nfmt.Println("hello, world")'
    code_stderr = '%%\nfmt.Fprintln(os.Stderr, "oops")'
    code_generate_error = "%fit"
    code_inspect_sample = "%fit"
    completion_samples = ({"text": "%summ", "matches": {"%summary"}},)
    code_display_data = ({"code": "%prior 1:2", "mime": "text/plain"},)
    complete_code_samples = (
        "%fit f wine",
        "%data t a(1.csv",
        "%%hnfa m\nlayers: [{units: 2}]\n",
        "%%hnfa m\nlayers:\n  - units: 2 # it's {\n  ",
        "%%\nfmt.Println(1)\n",
        'func f() string { return "{" }',
    )
    incomplete_code_samples = (
        "%fit f wine \\",
        "%%hnfa m",
        "%%hnfa m\nlayers:\n  - units: 2",
        "%%\nfmt.Println(1)",
        "%%\nfor {\n",
        "func f() {",
        "const s = `one",
    )


@pytest.mark.parametrize("cell", [FIT, "%fit", '%%\nfmt.Println("a")\nnb.Show(1)', "!echo a"])
def test_a_silent_cell_publishes_only_its_status(kernel, cell):
    result = kernel.finish(kernel.client.execute(cell, silent=True))
    assert {m["msg_type"] for m in result.messages} == {"status"}
    assert result.reply["status"] == ("error" if cell == "%fit" else "ok")
    assert kernel.run("%who").reply["execution_count"] == 1


def test_jupyter_run_takes_files_and_shows_a_fit(tmp_path):
    (tmp_path / "first").write_text(FIT)
    (tmp_path / "second").write_text("%data t example:wine\n%fit g t --model fa")
    command = ["jupyter-run", "--kernel=hnfalab", "first", "second"]
    printed = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert [line[0] for line in printed.splitlines() if line[1:3] == ": "] == ["f", "t", "g"], printed


def test_jupyter_console_takes_a_model_and_shows_its_fit(tmp_path):
    options = {"cwd": tmp_path, "timeout": PATIENCE, "encoding": "utf-8", "dimensions": (50, 200)}
    with pexpect.spawn(
        f"jupyter-console --kernel=hnfalab --ZMQTerminalInteractiveShell.kernel_is_complete_timeout={PATIENCE}",
        **options,
    ) as console:
        for awaited, typed in [
            (r"In \[", "%%hnfa m"),
            (r"\.\.\.:", "layers: [{units: 2}]"),
            (r"\.\.\.:", ""),
            (r"In \[\S*2", "%fit f example:wine --model m"),
        ]:
            console.expect(awaited)
            console.send(typed + "\r")
        console.expect(r"f: \d units?, cost")


def test_a_notebook_keeps_one_copy_of_a_result_and_no_progress(tmp_path):
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell) for cell in (FIT, f"%data t example:wine\n{FIT}")]
    )
    NotebookClient(notebook, kernel_name="hnfalab", resources={"metadata": {"path": tmp_path}}).execute()
    alone, second = ([output.data["text/plain"][:3] for output in cell.outputs] for cell in notebook.cells)
    assert alone == ["f: "]
    assert list(filter(None, second)) == ["t: ", "f: "]


def test_papermill_replaces_parameters(tmp_path):
    cells = [
        "data=example:macro\nunits=1 # in the model\nnote=",
        "%%hnfa m\nlayers: [{units: ${units}}]\nprune: false",
        "%fit f ${data} --model m",
        '%%\nfmt.Print(os.Getenv("note"))',
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    notebook.cells[0].metadata.tags = ["parameters"]
    nbformat.write(notebook, tmp_path / "in.ipynb")
    data, note = "Zoë's table.csv", 'a "b" \\n $HOME # é'
    (tmp_path / data).write_text("a,b,c\n" + "".join(f"{i % 11}.5,{i % 3}.25,{i % 7}.75\n" for i in range(30)))
    command = ["papermill", "in.ipynb", "out.ipynb", "-k", "hnfalab", "-l", "bash"]
    subprocess.run([*command, "-p", "data", data, "-p", "units", "2", "-p", "note", note], cwd=tmp_path, check=True)
    *_, fit, go = nbformat.read(tmp_path / "out.ipynb", as_version=4).cells
    assert re.search(r"f: 2 units.*30 rows", fit.outputs[-1].data["text/plain"], re.DOTALL)
    assert "".join(output.text for output in go.outputs) == note
