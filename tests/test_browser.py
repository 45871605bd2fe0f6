"""The kernel and the extension in real JupyterLab, in headless Chromium."""

import itertools
import os
import re
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from client import PATIENCE, SLEEP, wait_until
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
    panel = notebook.open_panel()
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
    notebook = open_notebook("%prior x0.05:0.5::4 --inputs 10", SLEEP)
    notebook.start("notebook:run-all-cells")
    expect(notebook.reveal("asleep").locator(".jp-OutputArea")).to_contain_text("asleep")

    cell = notebook.reveal("%prior")
    explorer = cell.locator(".hnfalab-explorer")
    expect(explorer.locator(".hnfalab-spec code")).to_have_text("x0.05:0.5::4")
    before = expect_figure(cell).get_attribute("src")
    explorer.locator("[name=width]").press("ArrowRight")
    expect(explorer.locator(".hnfalab-spec code")).to_have_text("x0.07:0.5::4")
    assert expect_figure(cell).get_attribute("src") != before

    explorer.locator("[name=alpha_parameter]").press("End")
    expect(explorer.locator(".hnfalab-spec code")).to_have_text("x0.07:0.5")
    explorer.get_by_role("button", name="Insert as a cell").click()
    assert any(cell["source"].startswith("%prior x0.07:0.5 ") for cell in notebook.cells)

    # Other front ends get the figure that the cell drew.
    saved = [output["data"].get("image/png") for output in notebook.cells[0]["outputs"] if "data" in output]
    assert before.removeprefix("data:image/png;base64,") in saved


def insert_prior(notebook, explorer):
    explorer.get_by_role("button", name="Insert as a cell").click()
    return notebook.page.locator(".jp-Cell.jp-mod-active .cm-content")


def test_all_of_the_explorer_follows_its_sliders_and_fits_a_screen(open_notebook):
    notebook = open_notebook(
        "%prior x1:2:3 --inputs 1 --size 600x400",
        "%prior x1:2:3 --inputs 10000 --for weights",
        "%prior 1:2:3 --for bias",
    )
    page = notebook.page
    notebook.command("notebook:run-all-cells")
    wanted = notebook.reveal("10000").locator(".hnfalab-view").text_content()
    cell = notebook.reveal("--size")
    explorer = cell.locator(".hnfalab-explorer")
    assert explorer.locator(".hnfalab-view").text_content() != wanted
    explorer.locator("[name=inputs]").press("End")
    expect(explorer.locator(".hnfalab-view")).to_have_text(wanted)
    expect(cell.locator(".jp-OutputArea").get_by_text("quantile", exact=True)).to_have_count(1)
    expect(explorer.locator("img")).to_have_attribute("width", "600")
    expect(insert_prior(notebook, explorer)).to_have_text("%prior x1:2:3 --inputs 10000 --size 600x400")

    page.set_viewport_size({"width": 1366, "height": 768})
    explorer = notebook.reveal("--for weights").locator(".hnfalab-explorer")
    explorer.evaluate("node => node.scrollIntoView()")
    for part in ".hnfalab-controls", "img", ".hnfalab-quantiles":
        expect(explorer.locator(part)).to_be_in_viewport(ratio=0.99)

    page.set_viewport_size({"width": 700, "height": 768})
    sliders = notebook.reveal("bias").locator(".hnfalab-slider")
    expect(sliders.locator("span")).to_have_text(["Width", "Group α", "Parameter α"])  # noqa: RUF001
    wait_until(lambda: all(100 < s.bounding_box()["width"] < 300 for s in sliders.locator("input").all()), "they fit")


def test_the_explorer_outlasts_a_dropped_connection(open_notebook):
    notebook = open_notebook("%prior 1:2")
    notebook.command("notebook:run-all-cells")
    explorer = notebook.reveal("%prior").locator(".hnfalab-explorer")
    explorer.locator("[name=width]").press("ArrowRight")
    expect(explorer.locator(".hnfalab-spec code")).to_have_text("1.5:2")

    with notebook.dead_line() as hang_up:
        explorer.locator("[name=width]").press("ArrowRight")
        expect(explorer.get_by_role("button")).to_be_disabled()
        hang_up()
        expect(explorer.get_by_role("alert")).to_contain_text("no connection")
    expect(explorer.locator(".hnfalab-spec code")).to_have_text("2:2")
    expect(explorer.get_by_role("alert")).to_be_empty()
    expect(insert_prior(notebook, explorer)).to_have_text("%prior 2:2")


def test_the_panel_names_its_notebook_and_fills_blank_cells(open_notebook):
    notebook = open_notebook("%data wine example:wine")
    panel = notebook.open_panel()
    expect(panel.get_by_role("heading", level=2)).to_have_text("test.ipynb")
    for _ in range(2):
        notebook.command("notebook:run-cell-and-select-next")  # which adds a blank cell
        panel.get_by_role("button", name="wine").click()
    assert [cell["source"] for cell in notebook.cells] == ["%data wine example:wine", "%plot wine", "%plot wine"]


def prompt(cell):
    return cell.locator(".jp-InputPrompt")


def test_cells_skipped_after_an_interrupt_look_unrun(open_notebook):
    notebook = open_notebook("!echo asleep; sleep 3600", "%data t example:wine")
    notebook.start("notebook:run-all-cells")
    expect(notebook.reveal("sleep").locator(".jp-OutputArea")).to_contain_text("asleep")
    notebook.command("notebook:interrupt-kernel")
    expect(prompt(notebook.reveal("%data"))).to_have_text("[ ]:")


def test_a_reloaded_page_gets_progress_and_results(open_notebook, tmp_path):
    gate = "!echo waiting; until [ -e go ]; do sleep 0.05; done; echo passed"
    fit = "%fit f example:wine --model fa"
    notebook = open_notebook("%data t example:wine", gate, fit, "%sample s f --iterations 100000", "%save f never")
    notebook.command("notebook:run-cell")
    notebook.command("notebook:clear-all-cell-outputs")  # which must stay so
    notebook.command("docmanager:save")
    notebook.page.evaluate("""() => {
        const notebook = jupyterapp.shell.currentWidget.content;
        notebook.model.sharedModel.insertCell(3, {cell_type: "code", source: "%data unsaved example:macro"});
        notebook.activeCellIndex = 1;
    }""")
    notebook.start("notebook:run-all-below")
    expect(notebook.reveal("until").locator(".jp-OutputArea")).to_contain_text("waiting")

    notebook.load()
    panel = notebook.open_panel()
    states = ["running", "queued", "queued; not in the notebook", "queued", "queued"]
    expect(panel.locator("h3:text('reload') ~ button span")).to_have_text(states)
    expect(prompt(notebook.reveal("%fit"))).to_have_text("[*]:")
    (tmp_path / "go").touch()
    expect(notebook.reveal("until").locator(".jp-OutputArea")).to_contain_text("passed")
    expect(notebook.reveal("%fit").locator(".jp-OutputArea")).to_contain_text("nats")
    expect(prompt(notebook.reveal("%fit"))).to_have_text("[3]:")

    sampling = notebook.reveal("%sample").locator(".jp-OutputArea")
    expect(sampling).to_contain_text("Sampling")
    expect(sampling).not_to_have_text(sampling.text_content())  # the progress moves
    notebook.command("notebook:interrupt-kernel")
    expect(sampling).to_contain_text("Interrupted")
    expect(prompt(notebook.reveal("%save"))).to_have_text("[ ]:")

    panel.get_by_role("button", name="%data unsaved").click()
    expect(notebook.reveal("unsaved").locator(".jp-OutputArea")).to_contain_text("unsaved: 202 rows")
    expect(panel).not_to_contain_text("reload")
    assert notebook.cells[0]["outputs"] == []
    notebook.command("docmanager:save")
    nbformat.validate(nbformat.read(tmp_path / "test.ipynb", as_version=4))


def test_export_as_html_and_alt_text(open_notebook):
    notebook = open_notebook("%data wine example:wine", "%plot wine")
    notebook.page.evaluate("""() => jupyterapp.shell.currentWidget.content.model.sharedModel.insertCell(
        2, {cell_type: "markdown", source: "# Wines\\n\\nOf three *growers*."}) && null""")
    notebook.command("notebook:run-all-cells")
    alt = notebook.cells[1]["outputs"][-1]["metadata"]["image/png"]["alt"]
    expect(expect_figure(notebook.reveal("%plot"))).to_have_attribute("alt", alt)

    page = notebook.page
    page.evaluate("window.open = address => { window.exported = address }; null")
    notebook.start("notebook:export-to-format", format="html")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    address = page.wait_for_function("window.exported").json_value()
    assert "sanitize_html=true" in address
    exported = BeautifulSoup(page.evaluate("a => fetch(a).then(r => r.text())", address), "html.parser").main
    assert "<" not in exported.text
    assert exported.h1.text.startswith("Wines")
    assert exported.img["alt"] == alt


def test_typing(open_notebook):
    notebook = open_notebook("%%hnfa m\nprune: false", "func f() {}", "%prior 1 --size 9x9 --slip\n%prior 1 --s")
    keyboard = notebook.page.keyboard

    def edit(text):
        notebook.reveal(text).locator(".cm-content").click()
        keyboard.press("Control+End")
        return notebook.page.locator(".jp-Cell.jp-mod-active .cm-line").last

    for text, commented in ("prune", "# prune: false"), ("func", "// func f() {}"):
        line = edit(text)
        keyboard.press("Control+/")
        expect(line).to_have_text(commented)

    # JupyterLab's own completion would add the token of the first line.
    edit("--size")
    keyboard.press("Tab")
    offers = notebook.page.locator(".jp-Completer-item code")
    expect(offers).to_contain_text(["--seed", "--size"])
    assert "--slip" not in offers.all_text_contents()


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
    notebook.start("notebook:run-all-cells")
    output = notebook.reveal("slider").locator(".jp-OutputArea")
    expect(output).to_contain_text("listening")
    positions = itertools.cycle("89")

    def move():  # again and again, since GoNB drops what comes before the cell's subscription
        output.locator("input[type=range]").fill(next(positions))
        return "moved" in output.inner_text()

    wait_until(move, "the cell hears of the slider")
