"""Reads NCBI Taxonomy's nodes.dmp, with names.dmp and merged.dmp if they lie beside it."""

import itertools
import logging
import os
import re
from collections.abc import Iterator

from ..core.files import local_path
from ..core.relations import Relations, from_pairs
from .text import TextFile, open_text

logger = logging.getLogger(__name__)

# Each starts at a line break, which a pattern finds far more quickly than the start of a line.
NODE = re.compile(r"\n(\d+)\t\|\t(\d+)\t\|")
_NAME = re.compile(r"\n([0-9]+)\t\|\t([^\t]*)\t\|\t[^\t]*\t\|\t([^\t]*)\t")
_NO_SYNONYMS = ("authority", "type material", "in-part", "includes")  # citations, specimens and other taxa


def read_ncbi(text: TextFile) -> Relations:
    relations = from_pairs(_rows(text, NODE, "an id and its parent's"))
    is_link = relations.pairs[:, 0] != relations.pairs[:, 1]  # the root is its own parent
    relations.pairs = relations.pairs[is_link]

    names_path = _path_beside(text, "names")
    if names_path is None:
        logger.info("%s: there is no local names.dmp beside it, so the nodes have no labels", text.name)
    else:
        with open_text(names_path, text.encoding) as names:
            _add_names(relations, names)

    merged_path = _path_beside(text, "merged")
    if merged_path is not None:
        with open_text(merged_path, text.encoding) as merged:
            relations.replacements = {old: (new,) for old, new in _rows(merged, NODE, "an old id and a new one")}
    return relations


def _add_names(relations: Relations, names: TextFile) -> None:
    # A dict keeps its first copy of a key, so the labels share the nodes' million strings.
    labels = dict.fromkeys(relations.nodes, "")
    synonyms = relations.synonyms
    for key, name, kind in _rows(names, _NAME, "an id, two names and a class"):
        if key not in labels:  # a part of the taxonomy, beside the names of the whole
            continue
        if kind == "scientific name":
            labels[key] = name
        elif kind not in _NO_SYNONYMS:
            synonyms[key] = (*synonyms.get(key, ()), name)  # lists would keep the garbage collector busy
    unnamed_nodes = [node for node, label in labels.items() if not label]
    for node in unnamed_nodes:
        del labels[node]
    relations.labels = labels


def _path_beside(nodes: TextFile, table: str) -> str | None:
    """Find another table of the same dump: names.dmp.gz beside nodes.dmp.gz, or else plain names.dmp."""
    own_path = local_path(nodes.name)
    if own_path is None:
        return None
    folder, own_name = os.path.split(own_path)
    for name in (own_name.replace("nodes", table), f"{table}.dmp"):
        path = os.path.join(folder, name)
        if name != own_name and os.path.isfile(path):
            return path
    return None


def _rows(text: TextFile, pattern: re.Pattern[str], expected: str) -> Iterator[tuple[str, ...]]:
    return itertools.chain.from_iterable(_blocks_of_rows(text, pattern, expected))


def _blocks_of_rows(text: TextFile, pattern: re.Pattern[str], expected: str) -> Iterator[list[tuple[str, ...]]]:
    for first, block in text.blocks():
        rows = pattern.findall("\n" + block)
        line_count = block.count("\n") + (not block.endswith("\n"))
        if len(rows) < line_count:
            for number, line in enumerate(block.split("\n"), first):
                if line.strip() and not pattern.match("\n" + line):
                    raise text.error(f"a line must start with {expected}, divided by a tab, a bar and a tab", number)
        yield rows
