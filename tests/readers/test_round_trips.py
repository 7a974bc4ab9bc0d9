"""A random hierarchy is written in every shape and container, as users save it, and read back."""

import csv
import json
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from .advised import read_as_advised

pandas = pytest.importorskip("pandas")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SYLLABLES = ["ba", "ké", "li", "mo", "nu", "ra"]


@dataclass(eq=False)
class Node:
    number: int
    name: str
    parent: "Node | None"

    @property
    def path(self):
        return [*(self.parent.path if self.parent else []), self]

    @property
    def names(self):
        return [node.name for node in self.path]


def random_forest(random):
    """Each root has two children, and the first has two grandchildren, so that the forest shows its shape."""
    names = random.sample([f"{a}{b}{c}".title() for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES], 60)
    numbers = random.sample(range(1, 5000), 60)
    nodes = []

    def add(parent):
        suffix = random.choice(["", "", " ware", ", big"])
        nodes.append(Node(numbers.pop(), names.pop() + suffix, parent))
        return nodes[-1]

    for _ in range(random.randint(1, 3)):
        root = add(None)
        add(root)
        add(root)
    add(nodes[1])
    add(nodes[1])
    for _ in range(random.randint(3, 30)):
        add(random.choice([node for node in nodes[: len(nodes) // 2] if len(node.path) < 4]))
    return nodes


def shuffled(rows, random):
    return random.sample(rows, len(rows))


def in_preorder(nodes):
    return sorted(nodes, key=lambda node: node.names)


def by_name(node):
    return node.name


def by_number(node):
    return str(node.number)


def by_path(node):
    return " > ".join(node.names)


# Each shape returns a header or None, the rows, and the key that each node should get.


def as_links(nodes, random):
    header = random.choice([None, ["child", "parent"], ["Source", "Target"], ["lower", "upper"]])
    rows = shuffled([[node.name, node.parent.name] for node in nodes if node.parent], random)
    if random.random() < 0.5:
        rows = [row[::-1] for row in rows]
        header = header[::-1] if header == ["child", "parent"] else header
    return header, rows, by_name


def as_nodes(nodes, random):
    marker = random.choice([None, "NULL", "NA", "\\N", -1, 0, "#", "None"])
    number_type = random.choice([int, float, str])
    rows = [[node.number, node.name, number_type(node.parent.number) if node.parent else marker] for node in nodes]
    header = random.choice([["id", "name", "parent_id"], ["Staff No", "Full Name", "Boss"]])
    return header, shuffled(rows, random), by_number


def as_typed_links(nodes, random):
    rows = [[node.name, "is_a", node.parent.name] for node in nodes if node.parent]
    rows += [[random.choice(nodes).name, "made_of", "wood"] for _ in range(3)]
    return ["child", random.choice(["relation", "how"]), "parent"], shuffled(rows, random), by_name


def level_names(nodes):
    return [f"Level {level + 1}" for level in range(max(len(node.path) for node in nodes))]


def as_levels(nodes, random):
    header = level_names(nodes)
    empty = random.choice([None, "NA", "-"])
    return header, shuffled([(node.names + [empty] * 4)[: len(header)] for node in nodes], random), by_path


def as_own_cells(nodes, random):
    header = random.choice([level_names(nodes), ["Major Group", "Minor Group", "Trade", "Job"]])
    rows = [[*[None] * (len(node.path) - 1), node.name, *[None] * 4][: len(header)] for node in in_preorder(nodes)]
    return header, rows, by_path


def as_paths(nodes, random):
    separator = random.choice([" > ", "/", "|", "::"])
    rows = shuffled([[node.number, separator.join(node.names)] for node in nodes], random)
    if random.random() < 0.5:
        return ["id", "path"], rows, by_number
    return ["path", "size"], [[path, number % 7] for number, path in rows], by_path


def as_codes(nodes, random):
    form = random.choice(["dotted", "joined", "padded"])

    def code(node):
        places = [[other for other in nodes if other.parent is one.parent].index(one) + 1 for one in node.path]
        if form == "dotted":
            return "A" + ".".join(map(str, places))
        joined = "".join(f"{place:02}" for place in places)
        return joined.ljust(8, "0") if form == "padded" else joined

    return ["Code", "Title"], shuffled([[code(node), node.name] for node in nodes], random), code


def as_adjacency(nodes, random):
    rows = [[node.name, *(other.name for other in nodes if other.parent is node)] for node in nodes]
    return None, shuffled([row for row in rows if len(row) > 1], random), by_name


def with_titles(header, rows, random):
    titles = random.choice([[], [["Our catalogue"]], [["Our catalogue"], ["Exported in May"], []]])
    if header is None:
        return titles + rows if [] in titles else rows
    return [*titles, header, *rows]


def in_text(header, rows, random, folder):
    path = folder / random.choice(["data.csv", "data.txt"])
    with open(path, "w", newline="", encoding=random.choice(["utf-8", "utf-8-sig"])) as file:
        quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(file, delimiter=random.choice(",;\t"), quoting=quoting).writerows(with_titles(header, rows, random))
    return path


def in_workbook(header, rows, random, folder):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in with_titles(header, rows, random):
        book.active.append(row)
    book.save(folder / "data.xlsx")
    return folder / "data.xlsx"


def in_json(header, rows, random, folder):
    document = rows if header is None else [dict(zip(header, row, strict=True)) for row in rows]
    name = random.choice(["data.json", "data.jsonl", "data.yaml"])
    pytest.importorskip("yaml")
    lines = document if name == "data.jsonl" else [document]
    (folder / name).write_text("\n".join(json.dumps(line, ensure_ascii=False) for line in lines), "utf-8")
    return folder / name


def in_frame(header, rows, random, folder):
    width = max(map(len, rows))
    return pandas.DataFrame([row + [None] * (width - len(row)) for row in rows], columns=header)


def in_parquet(header, rows, random, folder):
    pytest.importorskip("pyarrow")
    frame = in_frame(header, rows, random, folder).rename(columns=str)
    frame.astype({name: "string" for name in frame if frame[name].dtype == object}).to_parquet(folder / "data.parquet")
    return folder / "data.parquet"


SHAPES = [as_links, as_nodes, as_typed_links, as_levels, as_own_cells, as_paths, as_codes, as_adjacency]


def assert_reads_back(source, nodes, key):
    pairs = sorted((str(child), str(parent)) for child, parent in read_as_advised(source))
    assert pairs == sorted((key(node), key(node.parent)) for node in nodes if node.parent)


@pytest.mark.parametrize("container", [in_text, in_workbook, in_json, in_frame, in_parquet])
@pytest.mark.parametrize("shape", SHAPES)
@settings(derandomize=True, max_examples=6, deadline=None)
@given(random=st.randoms(use_true_random=True))
def test_tables(tmp_path_factory, shape, container, random):
    nodes = random_forest(random)
    header, rows, key = shape(nodes, random)
    assert_reads_back(container(header, rows, random, tmp_path_factory.getbasetemp()), nodes, key)


def as_records(nodes, parent=None):
    below = [node for node in nodes if node.parent is parent]
    return [{"id": node.number, "name": node.name, "children": as_records(nodes, node)} for node in below]


def as_branches(nodes, parent=None):
    return {node.name: as_branches(nodes, node) for node in nodes if node.parent is parent}


def as_child_lists(nodes):
    parents = [node for node in nodes if any(other.parent is node for other in nodes)]
    return {node.name: [other.name for other in nodes if other.parent is node] for node in parents}


TEXTS = {
    "records.json": (lambda nodes: json.dumps(as_records(nodes)), by_number),
    "branches.json": (lambda nodes: json.dumps(as_branches(nodes)), by_path),
    "parents.json": (lambda nodes: json.dumps({n.name: n.parent and n.parent.name for n in nodes}), by_name),
    "children.json": (lambda nodes: json.dumps(as_child_lists(nodes)), by_name),
    "paths.txt": (lambda nodes: "\n".join(map(by_path, nodes)), by_path),
    "ids.txt": (lambda nodes: "\n".join(f"{node.number} - {by_path(node)}" for node in nodes), by_number),
    "outline.md": (lambda nodes: "\n".join(f"{'  ' * len(n.path[1:])}- {n.name}" for n in in_preorder(nodes)), by_path),
}


@pytest.mark.parametrize("name", TEXTS)
@settings(derandomize=True, max_examples=10, deadline=None)
@given(random=st.randoms(use_true_random=True))
def test_documents_and_lines(tmp_path_factory, name, random):
    nodes = shuffled(random_forest(random), random)
    write, key = TEXTS[name]
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(write(nodes), "utf-8")
    assert_reads_back(path, nodes, key)
