"""Picks the container and the shape for a source, hands each its options, and spreads the net under the result."""

import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..core.kinds import Claim
from ..core.relations import Relations, from_pairs
from . import advice, doubts, memory
from .containers.delimited import delimited_table
from .containers.documents import load_json, load_yaml, object_table
from .containers.frames import frame_table, parquet_table
from .containers.table import Table, file_cell, own_cell
from .containers.workbook import sheet_table
from .formats import guess_format, has_neighbour_lists
from .graphs import is_edge_view, read_edge_view, read_gml, read_graph, read_graphml
from .headers import SHAPE_OPTIONS, Options
from .ncbi import read_ncbi
from .newick import read_newick
from .objects import find_shape, holds_mapping, is_columns
from .ontologies.obo import read_obo
from .ontologies.obographs import is_obographs, read_obographs
from .ontologies.rdf import read_rdf_xml, read_turtle
from .origin import Origin, both_names
from .shapes.codes import read_codes
from .shapes.links import read_links
from .shapes.lists import read_adjacency, read_outline
from .shapes.nested import items, read_branches, read_children_column, read_records
from .shapes.path_lines import read_paths
from .shapes.paths import read_levels, read_path_column
from .text import TextFile

Reader = Callable[..., Relations]
_TEXT_READERS: dict[str, Reader] = {
    "paths": read_paths,
    "outline": read_outline,
    "ncbi": read_ncbi,
    "obo": read_obo,
    "turtle": read_turtle,
    "rdfxml": read_rdf_xml,
    "newick": read_newick,
    "gml": read_gml,
    "graphml": read_graphml,
}
_DOCUMENTS = {"json": load_json, "jsonl": lambda text: load_json(text, is_lines=True), "yaml": load_yaml}
_TABLE_SHAPES: dict[str | None, Reader] = {
    None: read_links,
    "levels": read_levels,
    "path": read_path_column,
    "code": read_codes,
    "children": read_children_column,
}
_OBJECT_SHAPES: dict[str, Reader] = {
    "records": read_records,
    "outline": read_branches,
    "obographs": read_obographs,
    "parents": lambda document, origin: memory.read_mapping(document),
}
# What a reader's pairs are by nature. A mapping says nothing, as its values may be parents, children or neighbours.
_CLAIMS: dict[Reader, Claim] = {
    read_paths: Claim.HIERARCHY,
    read_outline: Claim.HIERARCHY,
    read_ncbi: Claim.HIERARCHY,
    read_obo: Claim.HIERARCHY,
    read_obographs: Claim.HIERARCHY,
    read_turtle: Claim.HIERARCHY,
    read_rdf_xml: Claim.HIERARCHY,
    read_newick: Claim.HIERARCHY,
    read_levels: Claim.HIERARCHY,
    read_path_column: Claim.HIERARCHY,
    read_codes: Claim.HIERARCHY,
    read_records: Claim.HIERARCHY,
    read_branches: Claim.HIERARCHY,
    read_children_column: Claim.CHILD_FIRST,
    read_adjacency: Claim.CHILD_FIRST,
}
_SHAPE_FORMATS = ("adjacency", "obographs", "outline")  # which leave the container to be told from the file
FORMATS = ("table", "xlsx", "ods", "parquet", *_DOCUMENTS, *_TEXT_READERS, *_SHAPE_FORMATS[:2])


def read_file(text: TextFile, options: dict[str, Any]) -> Relations:
    format = guess_format(text, options.get("format"), bool(options.keys() & {"child", "parent", *SHAPE_OPTIONS}))
    if options.get("format") not in _SHAPE_FORMATS or format in _TEXT_READERS:
        options.pop("format", None)
    what, header = f"{text.name}, whose format is {format!r}", options.get("header")
    if format in _TEXT_READERS:
        return _read(_TEXT_READERS[format], [text], text, options, what)
    if format in _DOCUMENTS:
        return _read_objects(_DOCUMENTS[format](text), Origin(text.name), options, file_cell)
    if format == "table":
        if not options and has_neighbour_lists(text):
            options["format"] = "adjacency"
        table = delimited_table(text, options, header, options.pop("delimiter", None))
    else:
        table = (
            parquet_table(text)
            if format == "parquet"
            else sheet_table(text, options, header, options.pop("sheet", None))
        )
    return from_pairs([]) if table is None else _read_table(table, options, what)


def read_object(source: Any, options: dict[str, Any]) -> Relations:
    what, origin = f"a source of type {type(source).__name__}", Origin(f"the {type(source).__name__}")
    if isinstance(source, Relations):
        refuse_unused(options, [], what)
        return source
    if _is_instance(source, "pandas", "DataFrame"):
        return _read_table(frame_table(source), options, what)
    if is_edge_view(source):  # which may be a mapping too
        return _read(read_edge_view, [source], origin, options, what)
    if _is_nested(source, options):
        return _read_objects(source, origin, options, own_cell)
    reader: Reader = memory.read_mapping if isinstance(source, Mapping) else from_pairs
    if _is_instance(source, "networkx", "Graph"):
        reader = read_graph
    elif isinstance(source, np.ndarray):
        reader = memory.read_array
    return _read(reader, [source], origin, options, what)


def _is_instance(source: object, library: str, name: str) -> bool:
    """A library that nobody has imported cannot have made the source."""
    return isinstance(source, getattr(sys.modules.get(library), name, ()))


def _is_nested(source: object, options: Options) -> bool:
    """Whether it is more than pairs, or than a mapping from each child to its parents."""
    if not isinstance(source, Mapping):
        return isinstance(source, list | tuple) and holds_mapping(source[:1])
    is_asked = "children" in options or options.get("format") in _SHAPE_FORMATS
    return is_asked or is_columns(source, options) or any(map(holds_mapping, source.values()))


def _read_objects(
    document: Any, origin: Origin, options: dict[str, Any], convert: Callable[[object], Any]
) -> Relations:
    what, shape = f"the objects of {origin.name}", options.get("format")
    if shape == "adjacency" and isinstance(document, Mapping):
        document, options["header"] = [[key, *items(value)] for key, value in document.items()], False
    elif shape is None:
        shape, document = ("obographs", document) if is_obographs(document) else find_shape(origin, document, options)
    if shape == "parents":
        document = {convert(key): convert(value) for key, value in document.items() if convert(key)}
    if shape in _OBJECT_SHAPES:
        options.pop("format", None)
        return _read(_OBJECT_SHAPES[shape], [document, origin], origin, options, what)
    return _read_table(object_table(origin.name, document, options, options.get("header"), convert), options, what)


def _read_table(table: Table, options: dict[str, Any], what: str) -> Relations:
    """An error or a doubt about the shape ends with the call that would probably read the table."""
    shape = next(filter(options.__contains__, SHAPE_OPTIONS), None)
    reader = read_adjacency if options.pop("format", None) else _TABLE_SHAPES[shape]
    if table.is_grid:
        table.is_header_told = options.pop("header", None) is not None
    refuse_unused(options, list(inspect.signature(reader).parameters), what + (f", with {shape}=" if shape else ""))
    is_guess = reader is read_links and not {"child", "parent"} <= options.keys()
    table.is_lenient |= not is_guess
    try:
        relations = reader(table, **options)
    except ValueError as error:
        if is_guess and (call := advice.probable_options(table)):
            raise ValueError(str(error) + advice.probable_call(call)) from None
        raise
    if not relations and reader is not read_links and (call := advice.probable_options(table)):
        raise table.origin.error(f"no relations were found{advice.probable_call(call)}")
    relations.claim = _CLAIMS.get(reader, relations.claim)
    if doubts.may_be_misread(relations):
        call, look = advice.probable_options(table) if reader is read_links else {}, doubts.misread_look(relations)
        if look or (is_guess and advice.is_other_shape(call, table)):
            table.doubt(doubts.misread_message(relations, look, call))
    return relations


def _read(reader: Reader, arguments: list[object], origin: Origin, options: dict[str, Any], what: str) -> Relations:
    refuse_unused(options, list(inspect.signature(reader).parameters), what)
    relations = reader(*arguments, **options)
    relations.claim = _CLAIMS.get(reader, relations.claim)
    if doubts.may_be_misread(relations) and (look := doubts.misread_look(relations)):
        origin.warn(doubts.misread_message(relations, look, {}))
    return relations


def refuse_unused(options: Options, taken: list[str], what: str) -> None:
    for name in sorted(options.keys() - set(taken)):
        raise ValueError(f"{both_names(name)} does not apply to {what}")
