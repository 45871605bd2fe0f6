"""Every tutorial runs. Each checks in Go cells the results that its text relies on."""

import re

import nbformat
import pytest
from tutorials import NOTEBOOKS, execute, figures

each_tutorial = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@each_tutorial
def test_it_runs_and_draws_the_committed_figures(path):
    committed = nbformat.read(path, as_version=4)
    assert figures(execute(path)) == figures(committed) > 0, "run `make notebooks`"


@each_tutorial
def test_its_committed_outputs_are_clean(path):
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1)), "run `make notebooks`"
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error"
        text = output.get("text") or output.data.get("text/plain", "")
        assert not re.search(r"/(tmp|home|root|Users|var)/", text)
