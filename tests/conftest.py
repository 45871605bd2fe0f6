"""The tests drive the kernel that `make install` put in the environment."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from client import Kernel


@pytest.fixture
def short_tmp() -> Iterator[Path]:
    """A directory whose path is short enough for sockets, which pytest's own is not."""
    with tempfile.TemporaryDirectory(dir="/tmp") as path:
        yield Path(path)


@pytest.fixture
def start(tmp_path: Path, short_tmp: Path) -> Iterator[Callable[..., Kernel]]:
    with ExitStack() as kernels:

        def start(tmp: Path = short_tmp, argv: list[str] | None = None) -> Kernel:
            kernel = Kernel(tmp_path, tmp, argv)
            kernels.callback(kernel.close)
            return kernel

        yield start


@pytest.fixture
def kernel(start: Callable[..., Kernel]) -> Kernel:
    return start()
