"""Run tutorials. As a script, refresh the outputs of those named, or of all."""

import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))


def execute(path: Path) -> nbformat.NotebookNode:
    """Run a notebook in an empty directory, and raise on the first cell that fails."""
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as directory:
        NotebookClient(
            notebook,
            kernel_name="hnfalab",
            timeout=600,
            record_timing=False,
            coalesce_streams=True,  # where a stream is cut into messages is a matter of chance
            resources={"metadata": {"path": directory}},
        ).execute()
        if directory in nbformat.writes(notebook):
            raise ValueError(f"{path.name} shows the path of its directory, which differs from run to run")
    return notebook


def figures(notebook: nbformat.NotebookNode) -> int:
    return sum("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))


def refresh(path: Path) -> None:
    notebook = execute(path)
    kernelspec = {"name": "hnfalab", "display_name": "Go (hnfalab)", "language": "go"}
    notebook.metadata = {"kernelspec": kernelspec, "language_info": notebook.metadata.language_info}
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)  # the timings of an interactive run
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in [Path(name) for name in sys.argv[1:]] or NOTEBOOKS:
        print(f"Running {path.name}", flush=True)
        refresh(path)
