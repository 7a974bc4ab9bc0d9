"""Times `read_relations` on big tables against a bare csv.reader loop that fills a dict of keys.

    python benchmarks/reading.py [--rows 5000000] [--repeats 3] [--memory] [--ncbi nodes.dmp]

Times are the process's CPU seconds, the best of the repeats. The target is a ratio of at most 3.
"""

import argparse
import csv
import shutil
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from gensim_hyperbolic.readers import read_relations

TARGET = 3
# Name: delimiter, header, form of a row, rows for each key. Few keys make the bare loop's dict quickest.
TABLES = {
    "tree, tabs": ("\t", "", "n{0}\tn{1}\n", 1),
    "closure, tabs": ("\t", "", "n{0}\tn{1}\n", 10),
    "few keys, tabs": ("\t", "", "n{0}\tn{1}\n", 1000),
    "closure, spaces": (" ", "", "{0} {1}\n", 10),
    "closure, quoted": (",", '"child","parent"\n', '"n{0}","n{1}"\n', 10),
    "closure, weights": (",", "id1,id2,weight\n", "n{0},n{1},0.5\n", 10),
    "tree, labels": (",", "id,parent_id,name\n", "{0},{1},Café no. {0}\n", 1),
}


def write_table(path: Path, header: str, form: str, rows: int, rows_per_key: int) -> None:
    children = np.arange(rows) // rows_per_key + 1
    parents = (np.random.default_rng(0).random(rows) ** 4 * children).astype(np.int64)
    with open(path, "w", encoding="utf-8") as file:
        file.write(header)
        file.writelines(map(form.format, children.tolist(), parents.tolist()))


def bare_loop(path: Path, delimiter: str) -> dict[str, int]:
    index: dict[str, int] = {}
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.reader(file, delimiter=delimiter):
            if row[0] not in index:
                index[row[0]] = len(index)
            if row[1] not in index:
                index[row[1]] = len(index)
    return index


def bare_ncbi(path: Path, with_names: bool) -> dict[str, int]:
    index: dict[str, int] = {}
    with open(path, encoding="utf-8") as file:
        for line in file:
            child, parent, _ = line.split("\t|\t", 2)
            index.setdefault(child, len(index))
            index.setdefault(parent, len(index))
    labels = {}
    if with_names:
        with open(path.with_name("names.dmp"), encoding="utf-8") as file:
            for line in file:
                key, name, _, kind = line.split("\t|\t")
                if kind.startswith("scientific"):
                    labels[key] = name
    return index


def time_ncbi(path: Path, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        alone = Path(shutil.copy(path, folder))
        for name, nodes in (("nodes.dmp", alone), ("with names.dmp", path)):
            compare(name, partial(bare_ncbi, nodes, nodes == path), partial(read_relations, nodes), repeats, False)


def compare(name: str, bare: Callable[[], object], ours: Callable[[], object], repeats: int, memory: bool) -> None:
    least, our_least = np.min([[seconds(bare), seconds(ours)] for _ in range(repeats)], axis=0)
    notes = "" if our_least <= TARGET * least else "  over the target"
    if memory:
        notes += f"  peak MB: bare {peak_megabytes(bare):.0f}, ours {peak_megabytes(ours):.0f}"
    print(f"{name:18}{least:8.2f}{our_least:8.2f}{our_least / least:7.2f}{notes}", flush=True)


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="also trace peak memory, which is slow")
    parser.add_argument("--ncbi", type=Path, help="also time this nodes.dmp, as in Debian's emboss-data")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # of a root named 0, and of nodes without names
    print(f"{arguments.rows:,} rows\n{'table':18}{'bare s':>8}{'ours s':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.txt")
        for name, (delimiter, header, form, rows_per_key) in TABLES.items():
            write_table(path, header, form, arguments.rows, rows_per_key)
            both = partial(bare_loop, path, delimiter), partial(read_relations, path)
            compare(name, *both, arguments.repeats, arguments.memory)
    if arguments.ncbi:
        time_ncbi(arguments.ncbi, arguments.repeats)


if __name__ == "__main__":
    main()
