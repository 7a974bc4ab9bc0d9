"""Picks the container for a file or an object, and hands on what it holds."""

import sys
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..core.checks import brief
from ..core.kinds import Claim
from ..core.relations import Relations, from_pairs
from . import soundness
from .containers.delimited import delimited_table
from .containers.documents import load_json, load_yaml
from .containers.frames import frame_table, parquet_table
from .containers.grid import grid_table
from .containers.path_lines import path_lines_table
from .containers.table import SAMPLE_ROWS, Cell, file_cell, own_cell
from .containers.workbook import Sheet, read_sheets
from .formats import DOCUMENTS, SHAPE_FORMATS, file_format
from .graphs import is_edge_view, read_edge_view, read_gml, read_graph, read_graphml
from .guesses import guess_options
from .memory import read_array, read_mapping
from .ncbi import read_ncbi
from .newick import read_newick
from .objects import Shape, find_part, holds_mapping, is_columns, table_of
from .ontologies.obo import read_obo
from .ontologies.obographs import is_obographs, read_obographs
from .ontologies.rdf import is_json_ld, read_json_ld, read_rdf_xml, read_turtle
from .options import call_with, without
from .origin import Options, Origin, Unclear
from .shapes.nested import is_scalar, items, read_branches, read_records
from .shapes.outline import read_outline
from .shapes.paths import read_path_column
from .soundness import Purpose
from .tables import read_table
from .text import TextFile

Reader = Callable[..., Relations]

_LONGEST_COVER = 30  # rows; a longer sheet that seems to have a shape may be the one that is meant


def _read_path_lines(
    text: TextFile,
    header: bool = False,
    delimiter: str | None = None,
    separator: str | None = None,
    missing: str | None = None,
) -> Relations:
    """A line is one cell, so `delimiter` can only mean the separator."""
    if delimiter is not None and (not isinstance(delimiter, str) or not delimiter):
        raise ValueError(f"delimiter= (--delimiter) must be the text between two names, not {brief(delimiter)}")
    separator = separator or delimiter
    return read_path_column(path_lines_table(text, header, separator), 1, separator, child=0, missing=missing)


_HIERARCHY_FILES: dict[str, Reader] = {
    "paths": _read_path_lines,
    "outline": read_outline,
    "ncbi": read_ncbi,
    "newick": read_newick,
    "obo": read_obo,
    "turtle": read_turtle,
    "rdfxml": read_rdf_xml,
}
_GRAPH_FILES: dict[str, Reader] = {"gml": read_gml, "graphml": read_graphml}


def read_file(text: TextFile, options: Options, purpose: Purpose) -> Relations:
    format = file_format(text, options)
    options = without(options, "encoding")
    if options.get("format") == format or options.get("format") not in SHAPE_FORMATS:
        options = without(options, "format")
    what = f"{text.name}, whose format is {format!r}"
    if format in _HIERARCHY_FILES:
        return _as_hierarchy(call_with(options, what, _HIERARCHY_FILES[format], text))
    if format in _GRAPH_FILES:
        return call_with(options, what, _GRAPH_FILES[format], text)
    if format in DOCUMENTS:
        document = load_yaml(text) if format == "yaml" else load_json(text, is_lines=format == "jsonl")
        return _read_document(document, Origin(text.name), options, purpose, file_cell)
    if format == "table":
        table = delimited_table(text, options)
        return read_table(table, without(options, "header", "delimiter", "comments"), purpose)
    if format == "parquet":
        return read_table(parquet_table(text), options, purpose)
    return _read_workbook(text, options, purpose)


def _read_workbook(file: TextFile, options: Options, purpose: Purpose) -> Relations:
    """Of several sheets, read the only one that has relations. A cover or a list of notes has none."""

    def read_sheet(sheet: Sheet) -> Relations:
        table = grid_table(sheet.origin, sheet.rows, options)
        return read_table(table, without(options, "header", "sheet"), purpose)

    sheets = sorted(read_sheets(file, options.get("sheet")), key=lambda sheet: -len(sheet.rows))
    if len(sheets) < 2:
        return read_sheet(sheets[0]) if sheets else from_pairs([])

    found: dict[str, Relations] = {}
    is_any_faulty = False
    for sheet in sheets:
        try:
            relations = read_sheet(sheet)
        except ValueError as error:
            is_table = not isinstance(error, Unclear) or (error.guesses and len(sheet.rows) > _LONGEST_COVER)
            is_any_faulty |= bool(is_table) and not found
            continue
        # Headings show that a sheet has links. Without them, it must be the longest, and its rows must share keys.
        is_linked = sheet is sheets[0] and len(relations.nodes) < 2 * len(relations)
        if relations and (relations.claim is not Claim.NOTHING or is_linked):
            found[sheet.name] = relations
    if len(found) == 1 and not is_any_faulty:
        (relations,) = found.values()
        relations.dropped["other sheets"] = len(sheets) - 1
        return relations
    names = [sheet.name for sheet in sheets]
    message = f"cannot tell which of the sheets {brief(names)} to read; choose one with sheet= (--sheet)"
    raise file.unclear(message, [{"sheet": name} for name in (names[:1] if is_any_faulty else list(found) or names)])


def read_object(source: Any, options: Options, purpose: Purpose) -> Relations:
    what = f"a source of type {type(source).__name__}"
    origin = Origin(f"the {type(source).__name__}")
    if isinstance(source, Relations):
        return call_with(options, what, lambda: source)
    if _is_instance(source, "pandas", "Series") and not all(isinstance(row, tuple | list) for row in source):
        source = source.to_frame()
    if _is_instance(source, "pandas", "DataFrame"):
        return read_table(frame_table(source, options), options, purpose)
    if _is_instance(source, "networkx", "Graph"):
        return call_with(options, what, read_graph, source)
    if is_edge_view(source):  # which may be a mapping too
        return call_with(options, what, read_edge_view, source)
    if isinstance(source, Mapping):
        if options or any(map(holds_mapping, source.values())) or is_columns(source, options):
            return _read_document(source, origin, options, purpose, own_cell)
        relations = read_mapping(source)
        soundness.check_lists_hold_parents(origin, relations, False, purpose)
        return _checked_pairs(relations, origin, purpose)
    if isinstance(source, list | tuple) and holds_mapping(source[:1]):
        return _read_document(source, origin, options, purpose, own_cell)
    if isinstance(source, Iterable) and (options or _has_other_rows(source)):
        rows = source.tolist() if isinstance(source, np.ndarray) else list(source)
        if not options and rows and _is_weighted_pair(rows[0]):
            options = {"weight": 2, "header": False}
        table = table_of(origin, rows, options, own_cell)
        table.has_guessed_header = False  # a program's rows start with no header of unknown words
        return read_table(table, without(options, "header"), purpose)
    return _checked_pairs(read_array(source) if isinstance(source, np.ndarray) else from_pairs(source), origin, purpose)


def _is_instance(source: object, library: str, name: str) -> bool:
    """A library that nobody has imported cannot have made the source."""
    return isinstance(source, getattr(sys.modules.get(library), name, ()))


def _has_other_rows(source: object) -> bool:
    """Return whether it is a list or an array whose first row is a path, or has more than two cells."""
    if isinstance(source, np.ndarray):
        return source.ndim == 2 and source.shape[1] > 2
    first = source[0] if isinstance(source, list | tuple) and source else None
    return (isinstance(first, str) and ">" in first) or (isinstance(first, list | tuple) and len(first) > 2)


def _is_weighted_pair(row: Any) -> bool:
    """Return whether a row is two keys and a number that cannot be such a key."""
    if isinstance(row, str) or len(row) != 3:
        return False
    first, second, number = row
    return type(first) is type(second) is not type(number) and isinstance(number, Real)


def _checked_pairs(relations: Relations, origin: Origin, purpose: Purpose) -> Relations:
    try:
        if purpose is not Purpose.ADDITION:
            soundness.check_not_a_list(origin, relations, headings=None)
    except Unclear as error:
        error.guesses.extend(guess_options(table_of(origin, relations[:SAMPLE_ROWS], {"header": False}, own_cell)))
        raise
    return relations


def _read_document(
    document: Any, origin: Origin, options: Options, purpose: Purpose, as_cell: Callable[[object], Cell]
) -> Relations:
    """Read nested objects. `as_cell` turns one of their values into a table's cell."""
    what = f"the objects of {origin.name}"
    asked = options.get("format")
    others = without(options, "format")
    if asked == "jsonld" or (asked is None and is_json_ld(document)):
        return _as_hierarchy(call_with(others, what, read_json_ld, document, origin))
    if asked == "obographs" or (asked is None and is_obographs(document)):
        return _as_hierarchy(call_with(others, what, read_obographs, document, origin))
    if asked == "outline":
        return _as_hierarchy(call_with(others, what, read_branches, document, origin))

    if asked in ("adjacency", "parents"):
        shape = Shape.MAPPING if isinstance(document, Mapping) else Shape.ROWS
        content = document
    else:
        shape, content, _ = find_part(origin, document, options)
    if shape is Shape.RECORDS:
        return _as_hierarchy(call_with(options, what, read_records, content, origin))
    if shape is Shape.OUTLINE:
        return _as_hierarchy(call_with(options, what, read_branches, content, origin))
    if shape is not Shape.MAPPING:
        return read_table(table_of(origin, items(content), options, as_cell), without(options, "header"), purpose)

    rows = [[key, value if is_scalar(value) else items(value)] for key, value in content.items()]
    table = table_of(origin, rows, {"header": False}, as_cell)
    if options or all(map(is_scalar, content.values())):
        return read_table(table, options, purpose)
    relations = read_table(table, {"format": "parents"}, purpose)
    relations.claim = Claim.NOTHING
    soundness.check_lists_hold_parents(origin, relations, True, purpose)
    return relations


def _as_hierarchy(relations: Relations) -> Relations:
    relations.claim = Claim.HIERARCHY
    return relations
