"""What the benchmarks share: the public data, timing, scores and Markdown tables."""

import argparse
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, ReconstructionEvaluation

DATA = Path(__file__).parents[2] / "shared" / "data"

Result = TypeVar("Result")


def parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser of arguments that has the option `--data`."""
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--data", type=Path, default=DATA, help="the folder of public files (default: ../shared/data)")
    return options


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[Result, float]:
    """Return the work's last result, and the median of its wall times in seconds."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return result, statistics.median_high(times)


def print_header(*cells: str) -> None:
    """Start a Markdown table."""
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def verdict(is_met: bool) -> str:
    """Return the word that says whether a target was reached."""
    return "met" if is_met else "MISSED"


def reconstruction(
    relations: object, kv: PoincareKeyedVectors, max_n: int | None = None, **options: object
) -> tuple[float, float]:
    """Return the mean rank and MAP of reconstruction. The options go to `ReconstructionEvaluation`."""
    return ReconstructionEvaluation(relations, kv, **options).evaluate_mean_rank_and_map(max_n)


def parent_share(model: PoincareModel, sample: int | None = None) -> float:
    """Return the share of the nodes with a parent whose `closest_parent` is a direct parent.

    With `sample`, only about that many evenly spaced nodes are asked.
    """
    keys = model.kv.index_to_key
    if sample:
        keys = keys[:: len(keys) // sample]
    hits = []
    for key in keys:
        parents = model.hierarchy.parents(key)
        if parents:
            hits.append(model.kv.closest_parent(key) in parents)
    return statistics.fmean(hits)


def peak_megabytes(program: str) -> float:
    """Run a program in a new interpreter, in the benchmarks' folder, and return its peak resident memory.

    This works only on Linux.
    """
    print_peak = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    command = [sys.executable, "-c", program + print_peak]
    output = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
    kibibytes = int(output.split()[-1])
    return kibibytes * 1024 / 1e6


def traced_megabytes(work: Callable[[], object]) -> float:
    """Return the peak of the memory that the work allocates."""
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6
