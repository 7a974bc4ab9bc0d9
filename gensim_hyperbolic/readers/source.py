"""Picks the reader for a source, and hands it the options that it takes."""

import inspect
import logging
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ..core.checks import one_of
from ..core.relations import Relations, from_pairs
from . import memory
from .formats import guess_format
from .links import checked_relations
from .newick import read_newick
from .obo import read_obo
from .paths import read_paths
from .rdf import read_rdf_xml, read_turtle
from .result import log_dropped
from .streaming import PoincareRelations
from .table import read_table
from .text import open_text

logger = logging.getLogger(__name__)

FORMATS: dict[str, Callable[..., Relations]] = {
    "table": read_table,
    "paths": read_paths,
    "obo": read_obo,
    "turtle": read_turtle,
    "rdfxml": read_rdf_xml,
    "newick": read_newick,
}
_FLAGS = {"relations": "--relation", "header": "--header/--no-header"}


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
) -> Relations:
    """Read (child, parent) pairs from a file or from memory. Repeats and self-pairs are kept.

    Args:
        source: a path or URI, compressed or not; a DataFrame; a networkx graph with edges from child to parent;
            an array of pairs; a mapping from each child to its parent or parents; or any iterable of pairs.
        format: "table", "paths", "obo", "turtle", "rdfxml" or "newick". By default the file shows which.
        child, parent, label, weight: columns, by name or by position from 0. A string of digits is a name if the
            header has it, and otherwise a position. For a graph, `label` and `weight` name attributes.
            `label=""` and `weight=""` read none, whatever the columns are called.
        header: whether the table has a row of column names. By default it has if the names are usual ones.
        delimiter: what lies between the cells of a table or the names of a path.
        encoding: the file's text encoding.
        relations: the OBO or RDF relations to read in place of "is_a", such as ["is_a", "part_of"].

    Raises:
        ValueError: the source is no file, cannot be understood, or does not take one of the options.

    >>> list(read_relations({"poodle": "dog", "dog": ["pet", "canine"]}))
    [('poodle', 'dog'), ('dog', 'pet'), ('dog', 'canine')]
    """
    options: dict[str, Any] = {"child": child, "parent": parent, "label": label, "weight": weight, "header": header}
    options |= {"delimiter": delimiter, "relations": None if relations is None else checked_relations(relations)}
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, str | os.PathLike):
        return _read_file(source, format, encoding, options)

    options |= {} if format is None else {"format": format}
    options |= {} if encoding == "utf-8" else {"encoding": encoding}
    reader = _memory_reader(source)
    if options:
        _refuse_unused(options, reader, f"a source of type {type(source).__name__}")
    return reader(source, **options)


def _read_file(path: Any, format: str | None, encoding: str, options: dict[str, Any]) -> Relations:
    if format is not None:
        one_of("format= (--format)", format, FORMATS)
    with open_text(path, encoding) as text:
        if format is None:
            format = guess_format(text)
            if format == "paths" and {"child", "parent"} & options.keys():
                format = "table"  # whose keys are paths
        _refuse_unused(options, FORMATS[format], f"{text.name}, whose format is {format!r}")
        relations = FORMATS[format](text, **options)
    if not relations:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in relations.dropped.items())
        raise text.error(f"no relations in the file{reasons and f' (left out {reasons})'}")
    logger.info("%s: read %d pairs of %d nodes as %s", text.name, len(relations), len(relations.nodes), format)
    log_dropped(text.name, relations.dropped)
    return relations


def _memory_reader(source: Any) -> Callable[..., Relations]:
    if isinstance(source, Relations):
        return lambda relations: relations
    if isinstance(source, PoincareRelations) and type(source).__iter__ is PoincareRelations.__iter__:
        return lambda file: _read_file(file.file_path, "table", file.encoding, {"delimiter": file.delimiter})
    if _is_instance(source, "pandas", "DataFrame"):
        return memory.read_frame
    if _is_instance(source, "networkx", "Graph"):
        return memory.read_graph
    if isinstance(source, np.ndarray):
        return memory.read_array
    return memory.read_mapping if isinstance(source, Mapping) else from_pairs


def _is_instance(source: Any, library: str, name: str) -> bool:
    """A library that nobody has imported cannot have made the source."""
    return isinstance(source, getattr(sys.modules.get(library), name, ()))


def _refuse_unused(options: dict[str, Any], reader: Callable[..., Relations], what: str) -> None:
    taken = list(inspect.signature(reader).parameters)[1:]
    for name in options:
        if name not in taken:
            raise ValueError(f"{name}= ({_FLAGS.get(name, f'--{name}')}) does not apply to {what}")
