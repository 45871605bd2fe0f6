"""Notebooks exported as HTML through a sanitiser, as JupyterLab's dialog offers."""

import subprocess

import nbformat
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from tutorials import NOTEBOOKS


def test_outputs_read_well_under_nbconverts_own_sanitiser(kernel):
    (kernel.cwd / "t.csv").write_text("a,longer\n1,-2.5\n30,4\n")
    cells = ["%data t t.csv", "%fit f example:wine --model fa -q", "%summary f", "%prior x1:2:3", "%help fit", "%who"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    for cell in notebook.cells:
        cell.outputs = [
            nbformat.v4.new_output("display_data", c["data"]) for c in kernel.run(cell.source).of("display_data")
        ]
    html, _ = HTMLExporter(sanitize_html=True).from_notebook_node(notebook)
    outputs = BeautifulSoup(html, "html.parser").select(".jp-RenderedHTML")
    assert len(outputs) >= len(cells)
    assert [output.text for output in outputs if "</" in output.text] == []
    table = outputs[0].pre.text.replace("\N{NO-BREAK SPACE}", " ")
    assert table.strip("\n").splitlines() == ["      a  longer", "  1   1    -2.5", "  2  30       4"]


def test_the_environments_sanitiser_keeps_text_and_stops_scripts(tmp_path):
    texts = [c for path in NOTEBOOKS for c in nbformat.read(path, as_version=4).cells if c.cell_type == "markdown"]
    active = '<script>a()</script><p onclick="a()" style="position:fixed">b</p><a href="javascript:a()">c</a>'
    cells = [nbformat.v4.new_markdown_cell(text) for text in [*(cell.source for cell in texts), active]]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "all.ipynb")
    command = ["jupyter-nbconvert", "--to=html", "--sanitize-html", "--stdout", tmp_path / "all.ipynb"]
    html = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    *shown, stopped = BeautifulSoup(html, "html.parser").select(".jp-RenderedMarkdown")
    assert len(shown) == len(texts)
    assert [cell.text for cell in shown if "</" in cell.text] == []
    assert stopped.select("script, [onclick], [href], [style*=fixed]") == []
