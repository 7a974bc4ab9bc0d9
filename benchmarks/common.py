"""What the benchmarks share: the public data, timing, scores and Markdown tables."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gensim_hyperbolic import PoincareModel, ReconstructionEvaluation

DATA = Path(__file__).parents[2] / "shared" / "data"


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    made.add_argument("--data", type=Path, default=DATA, help="the folder of public files (default: ../shared/data)")
    return made


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[Any, float]:
    """The work's result, and the median of its wall times in seconds."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return result, sorted(times)[repeats // 2]


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def print_row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def reconstruction(relations: Any, kv: Any, max_n: int | None = None, **options: Any) -> tuple[float, float]:
    """Mean rank and MAP."""
    return ReconstructionEvaluation(relations, kv, **options).evaluate_mean_rank_and_map(max_n)


def parent_share(model: PoincareModel, sample: int | None = None) -> float:
    """Of the nodes that have a parent, the share whose `closest_parent` is a direct one."""
    keys = model.kv.index_to_key[:: len(model.kv) // sample if sample else 1]
    parents = {key: model.hierarchy.parents(key) for key in keys}
    return statistics.fmean(model.kv.closest_parent(key) in direct for key, direct in parents.items() if direct)


def peak_megabytes(program: str) -> float:
    """The peak resident memory of a new interpreter that runs this program in the benchmarks' folder. Linux only."""
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    output = subprocess.check_output([sys.executable, "-c", program + report], cwd=Path(__file__).parent, text=True)
    return int(output.split()[-1]) * 1024 / 1e6
