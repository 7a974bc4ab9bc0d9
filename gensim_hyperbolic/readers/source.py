"""`read_relations`: checks its options, and opens its source."""

import logging
import os
from collections.abc import Iterable
from typing import Any

from ..core.checks import brief, flag, one_of
from ..core.relations import Relations, from_pairs
from .dispatch import FORMATS, read_file, read_object, refuse_unused
from .headers import plain_name
from .objects import holds_mapping
from .origin import both_names
from .result import log_dropped
from .streaming import PoincareRelations
from .text import open_text

logger = logging.getLogger(__name__)


def read_relations(
    source: Any,
    *,
    format: str | None = None,
    child: str | int | None = None,
    parent: str | int | None = None,
    label: str | int | None = None,
    weight: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str = "utf-8",
    relations: str | Iterable[str] | None = None,
    levels: Iterable[str | int] | None = None,
    path: str | int | None = None,
    code: str | int | None = None,
    children: str | int | None = None,
    separator: str | None = None,
    length: str | int | None = None,
    missing: str | int | None = None,
    sheet: str | int | None = None,
    language: str | None = None,
    support: bool | None = None,
) -> Relations:
    """Read (child, parent) pairs from a file or from memory. Repeats and self-pairs are kept.

    A column is a name, or a position from 0. A string of digits is a name if the header has it, and otherwise a
    position. In nested objects the same options name fields, and in a graph attributes.

    Args:
        source: a path or URI, compressed or not; a DataFrame; a networkx graph with edges from child to parent; an
            array or any iterable of pairs; a mapping from each child to its parents; or nested dicts and lists.
        format: "table", "xlsx", "ods", "parquet", "json", "jsonl", "yaml", "paths", "outline", "adjacency", "ncbi",
            "obo", "obographs", "turtle", "rdfxml" or "newick". By default the file shows which, if it is plain.
        child, parent: the columns of a table of links. Beside `levels`, `path` or `children`, `child` holds the ids.
        label, weight, length: the columns of the child's label, and of the link's weight and length. "" reads none.
        header: whether the table has a row of column names. By default it has if the names are usual ones.
        delimiter: what lies between the cells of a table.
        encoding: the file's text encoding.
        relations: the relations of an ontology to read in place of "is_a", such as ["is_a", "part_of"].
        levels: a column for each level, from the top down.
        path: a column of paths, such as "Home > Kitchen > Pans".
        code: a column of codes that begin with their parents' codes, such as "01.1.1".
        children: the column or field that holds a node's children, or their ids.
        separator: what lies between the names of a path, or between several parents or children in a cell.
        missing: the text that stands for no parent or no name, such as "0" or "NULL".
        sheet: a workbook's sheet, by name or position.
        language: the language of the labels of RDF, such as "de".
        support: whether numbers that name the inner nodes of a Newick tree are support values, to be dropped.

    Raises:
        ValueError: the source is no file, cannot be understood, or does not take one of the options.

    >>> list(read_relations({"poodle": "dog", "dog": ["pet", "canine"]}))
    [('poodle', 'dog'), ('dog', 'pet'), ('dog', 'canine')]
    """
    options = _checked({name: value for name, value in locals().items() if value is not None and name != "source"})
    if isinstance(source, PoincareRelations) and type(source).__iter__ is PoincareRelations.__iter__:
        refuse_unused(options, [], "a source of type PoincareRelations")
        source, options = (
            source.file_path,
            {"format": "table", "delimiter": source.delimiter, "encoding": source.encoding},
        )
    if not isinstance(source, str | os.PathLike):
        return read_object(source, options)
    with open_text(source, options.pop("encoding", "utf-8")) as text:
        found = read_file(text, options)
    if not found:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in found.dropped.items())
        raise text.error(f"no relations in the file{reasons and f' (left out {reasons})'}")
    logger.info("%s: read %d pairs of %d nodes", text.name, len(found), len(found.nodes))
    log_dropped(text.name, found.dropped)
    return found


def read_addition(source: Any) -> Relations:
    """`read_relations` for pairs that are added to others, and so may well be flat."""
    is_pairs = isinstance(source, list | tuple) and not holds_mapping(source[:1])
    return from_pairs(source) if is_pairs else read_relations(source)


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    """Those that are not at their defaults, each in one form."""
    for name, value in options.items():
        if name in ("relations", "levels"):
            value = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        expected = ""
        if name == "relations" and not (value and all(isinstance(one, str) and plain_name(one) for one in value)):
            expected = "one name or more, such as 'part_of'"
        elif name == "levels" and (len(value) + ("child" in options) < 2 or None in value):
            expected = "a list of two columns or more"
        elif name in ("separator", "language") and not (isinstance(value, str) and value):
            expected = "some text"
        if expected:
            raise ValueError(f"{both_names(name)} must be {expected}, not {brief(options[name])}")
        options[name] = (
            flag(name, value) if name in ("header", "support") else str(value) if name == "missing" else value
        )
    one_of("format= (--format)", options.get("format", "table"), FORMATS)
    return {name: value for name, value in options.items() if name != "encoding" or value != "utf-8"}
