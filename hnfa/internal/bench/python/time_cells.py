"""Time the cells that draw figures, through the tests' Jupyter client."""

import argparse
import json
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import client

PRIORS = ["%prior x0.05:0.5::4 --inputs 10", "%prior 0.1::0.5"]


def measure(kernel: client.Kernel, code: str, runs: int) -> dict[str, object]:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        outputs = kernel.run(code).of("display_data")
        seconds.append(time.perf_counter() - start)
    if not any("image/png" in output["data"] for output in outputs):
        raise ValueError(f"{code} drew no figure")
    return {"code": code, "seconds": seconds, "bytes": len(json.dumps(outputs))}


def prepare(kernel: client.Kernel, table: str | None, fit: str | None) -> list[str]:
    """Give the kernel a fit, and return the cells to time."""
    kinds = kernel.finish(kernel.client.complete("%plot ")).reply["matches"]  # while there are no names to offer too
    plots = [f"%plot {kind.strip()} f" for kind in kinds if kind.strip() != "traces"]
    if not plots:
        raise ValueError("the kernel offers no kinds of plot")
    if fit:
        kernel.run(f'%load f "{fit}"')
        return plots
    kernel.run(f'%fit f "{table}" --quiet\n%sample s f --quiet')
    return [*PRIORS, *plots, "%plot traces s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, required=True)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--table", help="to fit and sample")
    source.add_argument("--fit", help="to load")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as tmp, closing(client.Kernel(Path.cwd(), Path(tmp))) as kernel:
        cells = [measure(kernel, code, args.runs) for code in prepare(kernel, args.table, args.fit)]
    json.dump(cells, sys.stdout)


if __name__ == "__main__":
    main()
