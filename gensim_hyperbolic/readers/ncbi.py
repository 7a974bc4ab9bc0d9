"""Reads NCBI Taxonomy's nodes.dmp, with names.dmp and merged.dmp if they lie beside it."""

import itertools
import os
import re
from collections.abc import Iterator

from ..core.files import local_path
from ..core.relations import Relations, from_pairs
from .result import of_nodes
from .text import TextFile, open_text

# Each starts at a line break, which a pattern finds far more quickly than the start of a line.
NODE = re.compile(r"\n(\d+)\t\|\t(\d+)\t\|")
_NAME = re.compile(r"\n([0-9]+)\t\|\t([^\t]*)\t\|\t[^\t]*\t\|\t([^\t]*)\t")
_NO_SYNONYMS = ("authority", "type material", "in-part", "includes")  # citations, specimens and other taxa


def read_ncbi(text: TextFile) -> Relations:
    relations = from_pairs(_rows(text, NODE, "an id and its parent's"))
    is_link = relations.pairs[:, 0] != relations.pairs[:, 1]  # the root is its own parent
    relations.pairs = relations.pairs[is_link]
    labels, synonyms = relations.labels, relations.synonyms
    for key, name, kind in _beside(text, "names", _NAME, "an id, two names and a class"):
        if kind == "scientific name":
            labels[key] = name
        elif kind not in _NO_SYNONYMS:
            synonyms[key] = (*synonyms.get(key, ()), name)  # lists would keep the garbage collector busy
    if len(labels) != len(relations.nodes):  # a part of the taxonomy, beside the names of the whole
        relations.labels = of_nodes(relations, labels)
        relations.synonyms = of_nodes(relations, synonyms)
    relations.replacements = {old: (new,) for old, new in _beside(text, "merged", NODE, "an old id and a new one")}
    return relations


def _beside(nodes: TextFile, name: str, pattern: re.Pattern[str], what: str) -> Iterator[tuple[str, ...]]:
    folder, own_name = os.path.split(local_path(nodes.name) or "")
    paths = (os.path.join(folder, one) for one in (own_name.replace("nodes", name), f"{name}.dmp") if one != own_name)
    if own_name and (path := next(filter(os.path.isfile, paths), None)):
        with open_text(path, nodes.encoding) as text:
            yield from _rows(text, pattern, what)
    elif name == "names":
        nodes.warn("there is no local names.dmp beside it, so the nodes have no labels")


def _rows(text: TextFile, pattern: re.Pattern[str], what: str) -> Iterator[tuple[str, ...]]:
    def found(first: int, block: str) -> list[tuple[str, ...]]:
        rows = pattern.findall("\n" + block)
        if len(rows) < block.count("\n") + (not block.endswith("\n")):
            for number, line in enumerate(block.split("\n"), first):
                if line.strip() and not pattern.match("\n" + line):
                    raise text.error(f"a line must start with {what}, divided by a tab, a bar and a tab", number)
        return rows

    return itertools.chain.from_iterable(itertools.starmap(found, text.blocks()))
