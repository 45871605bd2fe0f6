"""The kernel, installed by a binary whose source is gone."""

import os
import shutil
import subprocess

import pytest
from client import ROOT
from jupyter_client.kernelspec import KernelSpecManager
from tutorials import NOTEBOOKS, execute, figures


def run(*command, code=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def hnfalab(tmp_path_factory):
    """The program that `go install .` makes in a clone, which is then deleted."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    top = tmp_path_factory.mktemp("program")
    run("git", "clone", "--depth=1", ROOT.as_uri(), top / "clone")
    run("go", "install", ".", cwd=top / "clone", env={**os.environ, "GOBIN": str(top)})
    shutil.rmtree(top / "clone")
    return top / "hnfalab"


def test_install_run_and_uninstall(hnfalab, tmp_path, monkeypatch):
    prefix = tmp_path / "an environment"
    site = prefix / "share" / "jupyter"
    assert "MISSING" in run(hnfalab, "doctor", "--prefix", prefix, code=1)
    run(hnfalab, "install", "--prefix", prefix.name, cwd=tmp_path)
    assert "MISSING" not in run(hnfalab, "doctor", "--prefix", prefix)
    run(hnfalab, "tutorials", tmp_path / "tutorials")

    with monkeypatch.context() as bare:  # no Go on the PATH, and no network
        bare.setenv("JUPYTER_PATH", str(site))
        bare.setenv("PATH", "/nowhere")
        bare.setenv("GOPROXY", "off")
        assert KernelSpecManager().get_kernel_spec("hnfalab").argv[0].startswith(str(site))
        notebook = execute(tmp_path / "tutorials" / NOTEBOOKS[0].name)
    assert figures(notebook) >= 3
    assert any(cell.cell_type == "code" and "nb." in cell.source for cell in notebook.cells), "no Go cell was run"

    (site / "hnfalab" / "tools" / "goimports").unlink()
    assert "missing: goimports." in run(hnfalab, "doctor", "--prefix", prefix, code=1)
    run(hnfalab, "uninstall", "--prefix", prefix)
    assert [path for path in prefix.rglob("*") if not path.is_dir()] == []


def test_install_without_go_says_so_and_writes_nothing(hnfalab, tmp_path):
    assert "install Go" in run(hnfalab, "install", "--prefix", tmp_path, code=1, env={"PATH": "/nowhere"})
    assert not any(tmp_path.iterdir())
