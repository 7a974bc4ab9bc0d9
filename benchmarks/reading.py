"""Times `read_relations` on big tables against a bare csv.reader loop that fills a dict of keys.

    python benchmarks/reading.py [--rows 5000000] [--repeats 3] [--memory] [--ncbi nodes.dmp] [--growth]

Times are the process's CPU seconds, the best of the repeats. The target is a ratio of at most 3.
--growth shows instead how each shape's time and memory grow from a fiftieth of the rows to ten times as many.
"""

import argparse
import csv
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import traced_megabytes

from gensim_hyperbolic.readers import read_relations

MAX_RATIO = 3
Work = Callable[[], object]


class Table(NamedTuple):
    name: str
    delimiter: str
    row_format: str  # {0} is the child's number, and {1} the parent's
    rows_per_key: int  # few keys make the bare loop's dict quickest
    header: str = ""


TABLES = [
    Table("tree, tabs", "\t", "n{0}\tn{1}\n", rows_per_key=1),
    Table("closure, tabs", "\t", "n{0}\tn{1}\n", rows_per_key=10),
    Table("few keys, tabs", "\t", "n{0}\tn{1}\n", rows_per_key=1000),
    Table("closure, spaces", " ", "{0} {1}\n", rows_per_key=10),
    Table("closure, quoted", ",", '"n{0}","n{1}"\n', rows_per_key=10, header='"child","parent"\n'),
    Table("closure, weights", ",", "n{0},n{1},0.5\n", rows_per_key=10, header="id1,id2,weight\n"),
    Table("tree, labels", ",", "{0},{1},Café no. {0}\n", rows_per_key=1, header="id,parent_id,name\n"),
]


def write_table(path: Path, table: Table, rows: int) -> None:
    """Write random links. A parent has a lower number than its child, and mostly a much lower one."""
    children = np.arange(rows) // table.rows_per_key + 1
    parents = (np.random.default_rng(0).random(rows) ** 4 * children).astype(np.int64)
    with open(path, "w", encoding="utf-8") as file:
        file.write(table.header)
        file.writelines(map(table.row_format.format, children.tolist(), parents.tolist()))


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


def cpu_seconds(work: Work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(name: str, bare: Work, ours: Work, repeats: int, trace_memory: bool = False) -> None:
    bare_times = []
    our_times = []
    for _ in range(repeats):  # the two take turns, so that a change in the machine's speed falls on both
        bare_times.append(cpu_seconds(bare))
        our_times.append(cpu_seconds(ours))
    bare_seconds = np.min(bare_times)
    our_seconds = np.min(our_times)
    line = f"{name:18}{bare_seconds:8.2f}{our_seconds:8.2f}{our_seconds / bare_seconds:7.2f}"
    if our_seconds > MAX_RATIO * bare_seconds:
        line += "  over the target"
    if trace_memory:
        line += f"  peak MB: bare {traced_megabytes(bare):.0f}, ours {traced_megabytes(ours):.0f}"
    print(line, flush=True)


def measure_tables(rows: int, repeats: int, trace_memory: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.txt")
        for table in TABLES:
            write_table(path, table, rows)
            bare = partial(bare_loop, path, table.delimiter)
            compare(table.name, bare, partial(read_relations, path), repeats, trace_memory)


def measure_ncbi(path: Path, repeats: int) -> None:
    """Time nodes.dmp in a folder of its own, and then beside names.dmp, which the reader finds by itself."""
    with tempfile.TemporaryDirectory() as folder:
        alone = Path(shutil.copy(path, folder))
        compare("nodes.dmp", partial(bare_ncbi, alone, with_names=False), partial(read_relations, alone), repeats)
    compare("with names.dmp", partial(bare_ncbi, path, with_names=True), partial(read_relations, path), repeats)


def lineage(node: int) -> list[str]:
    """Return the names above a node and its own, in a tree in which each has nine children."""
    digits = np.base_repr(node + 1, 9)
    return [f"n{digits[:depth]}" for depth in range(1, len(digits) + 1)]


# The row of each node, and the options that read such rows. The last is refused, which tries the call that it shows.
SHAPES: dict[str, tuple[Callable[[int], str], dict[str, object]]] = {
    "links": (lambda node: f"{node + 1},Node {node},{node // 9 or 'NULL'}", {"child": 0, "parent": 2, "label": 1}),
    "levels": (lambda node: ",".join([*lineage(node), *[""] * 7][:7]), {"levels": range(7)}),
    "paths": (lambda node: " > ".join(lineage(node)), {}),
    "codes": (lambda node: f"{lineage(node)[-1]},Node {node}", {"code": 0}),
    "upside down": (lambda node: f"n{node // 9},n{node + 1}", {}),
}


def read_or_refuse(path: Path, options: dict[str, object]) -> None:
    try:
        read_relations(path, **options)
    except ValueError as error:
        if "This call gives" not in str(error):
            raise


def measure_growth(rows: int) -> None:
    print(f"{'shape':14}{'rows':>10}{'s':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.txt")
        for name, (row_of, options) in SHAPES.items():
            for count in (rows, 10 * rows):
                path.write_text("\n".join(map(row_of, range(count))))
                read = partial(read_or_refuse, path, options)
                print(f"{name:14}{count:10,}{cpu_seconds(read):8.2f}{traced_megabytes(read):9.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="also trace peak memory, which is slow")
    parser.add_argument("--ncbi", type=Path, help="also time this nodes.dmp, as in Debian's emboss-data")
    parser.add_argument("--growth", action="store_true", help="measure each shape at two sizes")
    arguments = parser.parse_args()
    if arguments.growth:
        measure_growth(arguments.rows // 50)
        return
    print(f"{arguments.rows:,} rows")
    print(f"{'table':18}{'bare s':>8}{'ours s':>8}{'ratio':>7}")
    measure_tables(arguments.rows, arguments.repeats, trace_memory=arguments.memory)
    if arguments.ncbi:
        measure_ncbi(arguments.ncbi, arguments.repeats)


if __name__ == "__main__":
    main()
