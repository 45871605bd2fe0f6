"""The kernel and the extension in real JupyterLab, in headless Chromium."""

import itertools
import os
import re
import shutil

import nbformat
import pytest
from client import PATIENCE, wait_until
from lab import Notebook, serve
from playwright.sync_api import expect, sync_playwright
from tutorials import NOTEBOOKS

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("no browser: install chromium, or name one in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_notebook(browser, tmp_path, tmp_path_factory):
    """Open the first tutorial without its outputs, or other cells in its place."""

    def open_notebook(*cells):
        notebook = nbformat.read(NOTEBOOKS[0], as_version=4)
        notebook.cells = [nbformat.v4.new_code_cell(cell) for cell in cells] or notebook.cells
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        nbformat.write(notebook, tmp_path / "test.ipynb")
        return Notebook(page, address.format("test.ipynb"))

    with (
        serve(tmp_path, tmp_path_factory.mktemp("jupyter")) as address,
        browser.new_page(viewport={"width": 1400, "height": 1000}) as page,
    ):
        yield open_notebook


def expect_figure(cell):
    image = cell.locator(".jp-OutputArea img").first
    expect(image).to_be_visible()
    assert image.evaluate("async image => { await image.decode(); return image.naturalWidth }") > 300
    return image


def test_a_wasm_cell_runs_in_the_page(open_notebook):
    notebook = open_notebook("""%wasm
import "syscall/js"
func main() { js.Global().Get("document").Call("getElementById", GonbWasmDivId).Set("innerText", 6*7) }""")
    notebook.command("notebook:run-all-cells")
    expect(notebook.reveal("%wasm").locator(".jp-OutputArea")).to_have_text("42")


def test_the_tutorial_and_the_side_panel(open_notebook):
    notebook = open_notebook()
    notebook.page.get_by_title("Tables, models and fits").click()
    panel = notebook.page.locator("#hnfalab-workspace")
    expect(panel).to_contain_text("Nothing has a name yet")

    notebook.command("notebook:run-all-cells")
    code = [cell for cell in notebook.cells if cell["cell_type"] == "code"]
    assert [output for cell in code for output in cell["outputs"] if output["output_type"] == "error"] == []
    assert all(cell["execution_count"] for cell in code)
    for text in "%plot sources", "%plot variances", "%plot hyperpriors", "nb.Show":
        expect_figure(notebook.reveal(text))

    expect(panel).to_contain_text("macro")
    panel.locator("h3:text('Fits') + button").click()
    expect(notebook.page.locator(".jp-Cell.jp-mod-active .cm-content")).to_have_text(re.compile(r"^%plot \w+$"))
    notebook.command("notebook:run-cell")
    expect_figure(notebook.page.locator(".jp-Cell.jp-mod-active"))


def test_the_prior_explorer_works_while_a_cell_runs(open_notebook):
    notebook = open_notebook("%prior x0.05:0.5::4 --inputs 10", '%%\nfmt.Println("asleep")\ntime.Sleep(time.Hour)')
    notebook.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(notebook.reveal("asleep").locator(".jp-OutputArea")).to_contain_text("asleep")

    cell = notebook.reveal("%prior")
    explorer = cell.locator(".hnfalab-explorer")
    expect(explorer.locator("code")).to_have_text("x0.05:0.5::4")
    before = expect_figure(cell).get_attribute("src")
    explorer.locator("[name=width]").press("ArrowRight")
    expect(explorer.locator("code")).to_have_text("x0.07:0.5::4")
    assert expect_figure(cell).get_attribute("src") != before

    explorer.locator("[name=alpha_parameter]").press("End")
    expect(explorer.locator("code")).to_have_text("x0.07:0.5")
    explorer.get_by_role("button", name="Insert as a cell").click()
    assert any(cell["source"].startswith("%prior x0.07:0.5 ") for cell in notebook.cells)

    # Other front ends get the figure that the cell drew.
    saved = [output["data"].get("image/png") for output in notebook.cells[0]["outputs"] if "data" in output]
    assert before.removeprefix("data:image/png;base64,") in saved


def test_highlighting(open_notebook):
    notebook = open_notebook("%fit f macro --seed 1", "%%hnfa m\nlayers: # note", "func def() {} // note")

    def colour(cell, token):
        return (
            notebook.reveal(cell)
            .locator(f'.cm-line span:text-is("{token}")')
            .evaluate("e => getComputedStyle(e).color")
        )

    assert colour("%fit", "%fit") == colour("%%hnfa", "%%hnfa") != colour("%fit", "--seed")
    assert colour("%%hnfa", "# note") == colour("func", "// note") != colour("func", "func")
    assert colour("%%hnfa", "layers") != colour("%%hnfa", "# note")


def test_gonb_widgets_reach_their_running_cell(open_notebook):
    notebook = open_notebook("""%%
slider := widgets.Slider(0, 10, 3).Done()
values := slider.Listen()
fmt.Println("listening")
for value := range values.C {
    if value > 3 {
        fmt.Println("moved")
        break
    }
}""")
    notebook.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    output = notebook.reveal("slider").locator(".jp-OutputArea")
    expect(output).to_contain_text("listening")
    positions = itertools.cycle("89")

    def move():  # again and again, since GoNB drops what comes before the cell's subscription
        output.locator("input[type=range]").fill(next(positions))
        return "moved" in output.inner_text()

    wait_until(move, "the cell hears of the slider")
