"""Times `read_relations` on big tables against a bare csv.reader loop that fills a dict of keys.

    python benchmarks/reading.py [--rows 5000000] [--repeats 3] [--memory]

Times are the process's CPU seconds, the best of the repeats. The target is a ratio of at most 3.
"""

import argparse
import csv
import tempfile
import time
import tracemalloc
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
    arguments = parser.parse_args()
    print(f"{arguments.rows:,} rows\n{'table':18}{'bare s':>8}{'ours s':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.txt")
        for name, (delimiter, header, form, rows_per_key) in TABLES.items():
            write_table(path, header, form, arguments.rows, rows_per_key)
            both = partial(bare_loop, path, delimiter), partial(read_relations, path)
            bare, ours = np.min([[seconds(work) for work in both] for _ in range(arguments.repeats)], axis=0)
            notes = "" if ours <= TARGET * bare else "  over the target"
            if arguments.memory:
                notes += "  peak MB: bare {:.0f}, ours {:.0f}".format(*map(peak_megabytes, both))
            print(f"{name:18}{bare:8.2f}{ours:8.2f}{ours / bare:7.2f}{notes}", flush=True)


if __name__ == "__main__":
    main()
