"""`read_annotations`, which picks the container for a source."""

import functools
import logging
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from ...core.checks import brief, flag, one_of
from ..containers.delimited import delimited_table
from ..containers.documents import load_json
from ..containers.frames import frame_table, parquet_table
from ..containers.grid import grid_table
from ..containers.table import Cell, Table, file_cell, own_cell
from ..containers.workbook import read_sheets
from ..formats import file_format
from ..objects import holds_mapping, table_of
from ..options import as_list
from ..origin import Options, Origin, both_names
from ..text import TextFile, is_content, open_text
from . import standards
from .item_columns import is_item_heading, is_term_heading, with_header
from .item_tables import read_table
from .records import Annotations, Records, gather, left_out_note

logger = logging.getLogger(__name__)

ANNOTATION_FORMATS = ("gaf", "gmt", "table", "lists")


def read_annotations(
    source: object,
    aspect: str | Iterable[str] | None = None,
    *,
    item: str | int | None = None,
    terms: str | int | Sequence[str | int] | None = None,
    separator: str | None = None,
    format: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
) -> Annotations:
    """Read which terms each item has, such as the phenotypes of diseases or the functions of proteins.

    These sources are recognised, and a file may be compressed:

    - GAF 2. An item's name is the second column, and its label is the symbol.
    - `phenotype.hpoa`. The name is `database_id`, and the label is `disease_name`.
    - GMT, where a row has a name, a description and then the terms.
    - A table with an item and a term in each row, or an item and a list of terms. It may be text, a
      workbook, Parquet, JSON, a DataFrame, or a list of pairs. An item's rows add up.

    A row is no annotation if it is negated by `NOT`, has the evidence code `ND`, or has a frequency of
    zero. Such rows are left out and counted, and an item that has no other is not in the result. In
    any table, the columns `qualifier`, `negated`, `excluded`, `evidence` and `frequency` can say so.

    Args:
        source: A path, a URI that smart_open takes, or a table in memory.
        aspect: Keep only the rows of this aspect, or of several. In HPOA, "P" is for phenotypes, "I"
            for inheritance, "C" for the clinical course, "M" for modifiers and "H" for past
            history. In GAF, "P" is for processes, "F" for functions and "C" for components.
        item: The column of the items' names, by its heading or its position from 0. By default it is
            found by its heading, or is the first.
        terms: The column of the terms, or a list of such columns.
        separator: The text between the terms of one cell, or "" if a cell is always one term. By
            default commas, semicolons and bars are recognised, and spaces between ids.
        format: "gaf", "gmt", "table", or "lists" for rows of any length that have an item and then its
            terms. By default it is detected.
        header: Whether a table's first row names its columns. By default it is detected.
        delimiter: The character between a table's cells. By default it is detected.
        sheet: One of a workbook's several sheets, by its name or its position from 0.
        encoding: The encoding of a text file.

    Returns:
        A dict from each item's name to the list of its terms, which also has `labels` and `dropped`.

    Raises:
        ValueError: A row cannot be read, and the message gives its line; or the source can be read
            in several ways, or has no annotations.

    Example:
        >>> from gensim_hyperbolic import read_annotations
        >>> read_annotations([("Ann", "HP:0001250"), ("Bo", "HP:0000252, HP:0001263")])
        {'Ann': ['HP:0001250'], 'Bo': ['HP:0000252', 'HP:0001263']}
    """
    options = checked_options(
        item=item, terms=terms, separator=separator, format=format, header=header, delimiter=delimiter, sheet=sheet
    )
    aspects = None if aspect is None else list(map(str, as_list(aspect)))
    if not isinstance(source, str | os.PathLike):
        return gather(_object_records(source, options), aspects)
    with open_text(source, encoding) as text:
        annotations = gather(file_records(text, options), aspects)
    logger.info("%s: read the terms of %d items%s", text.name, len(annotations), left_out_note(annotations))
    return annotations


def checked_options(**arguments: object) -> Options:
    """Return the arguments that were given, each in one form."""
    options: dict[str, Any] = {name: value for name, value in arguments.items() if value is not None}
    one_of(both_names("format"), options.get("format", "table"), ANNOTATION_FORMATS)
    if "header" in options:
        options["header"] = flag("header", options["header"])
    elif options.get("format") in ("gaf", "gmt"):
        options["header"] = False
    if not isinstance(options.get("separator", ""), str):
        raise ValueError(f"{both_names('separator')} must be text, not {brief(options['separator'])}")
    if "terms" in options:
        options["terms"] = as_list(options["terms"])
        if not options["terms"]:
            raise ValueError(f"{both_names('terms')} must name one column or more")
    return options


def file_records(text: TextFile, options: Options) -> Records:
    """Return the rows of a file, which must stay open while they are read."""
    container = file_format(text, {"child": 0})  # a chosen column makes a table of any lines
    if container == "xlsx":
        return read_table(_workbook_table(text, options), options)
    _refuse_options(text, options, "sheet")
    if container == "parquet":
        return read_table(parquet_table(text), options)
    if container in ("json", "jsonl"):
        document = load_json(text, is_lines=container == "jsonl")
        return read_table(_table_of_objects(Origin(text.name), document, options, file_cell), options)

    standard = options.get("format") or _standard_of(text)
    if standard in ("gaf", "gmt"):
        _refuse_options(text, options, "item", "terms", "separator", "delimiter")
        return standards.read_gaf(text) if standard == "gaf" else standards.read_gmt(text)
    if container != "table" and "format" not in options:
        raise text.error(f"this looks like {container}, and not like annotations; if it is a table, set format='table'")
    if not any(is_content(line) and line.strip(" \t,;") for line in text.sample):
        raise text.error("there are no annotations in it")
    return read_table(with_header(functools.partial(delimited_table, text), options), options)


def _standard_of(text: TextFile) -> str | None:
    if text.extension == ".gmt":
        return "gmt"
    if standards.is_gaf(text):
        return "gaf"
    return None


def _refuse_options(origin: Origin, options: Options, *names: str) -> None:
    for name in names:
        if name in options:
            raise origin.error(f"{both_names(name)} does not apply to this kind of source")


def _workbook_table(file: TextFile, options: Options) -> Table:
    _refuse_options(file, options, "delimiter")
    sheets = read_sheets(file, options.get("sheet"))
    if len(sheets) > 1:
        raise file.error(f"choose one of the sheets {brief([sheet.name for sheet in sheets])} with sheet= (--sheet)")
    if not sheets or not sheets[0].rows:
        raise file.error("there are no annotations in it")
    return with_header(functools.partial(grid_table, sheets[0].origin, sheets[0].rows), options)


def _object_records(source: Any, options: Options) -> Records:
    origin = Origin(f"the {type(source).__name__}")
    _refuse_options(origin, options, "delimiter", "sheet")
    pandas = sys.modules.get("pandas")  # a library that nobody has imported cannot have made the source
    if pandas is None or not isinstance(source, pandas.Series | pandas.DataFrame):
        return read_table(_table_of_objects(origin, source, options, own_cell), options)
    frame = source.to_frame() if isinstance(source, pandas.Series) else source
    # An index without a name holds the items if there is one column. Otherwise any format leaves it out.
    table = frame_table(frame, {"format": "table"} if len(frame.columns) > 1 else {})
    if list(frame.columns) == list(range(table.width)):  # pandas numbers the columns of a file without a header
        table.header = []
    return read_table(table, options)


def _table_of_objects(origin: Origin, source: object, options: Options, as_cell: Callable[[object], Cell]) -> Table:
    """Return the table in a mapping from names to terms, or in a list of rows or of records."""
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise ValueError(f"annotations must be a file's path or a table, not {brief(source)}")
    if isinstance(source, Mapping):
        if any(map(holds_mapping, source.values())):
            raise origin.error("each name must lead to a list of terms, and not to a mapping")
        rows: list[Any] = list(source.items())
        if _is_by_columns(source):
            rows = [list(source), *zip(*source.values(), strict=True)]
        options = {**options, "header": _is_by_columns(source)}
    elif isinstance(source, Set):
        rows = sorted(source, key=repr)
    else:
        rows = source.tolist() if isinstance(source, np.ndarray) else list(source)
    if not rows:
        raise origin.error("there are no annotations in it")
    if not options.keys() & {"header", "item", "terms"}:  # a program's rows start with no header of unknown words
        first_cells = [cell for cell in as_list(rows[0]) if isinstance(cell, str)]
        if not any(map(is_item_heading, first_cells)):
            options = {**options, "header": False}
    return with_header(lambda layout: table_of(origin, rows, layout, as_cell), options)


def _is_by_columns(source: Mapping[Any, Any]) -> bool:
    """Return whether a mapping is a table, with a list of cells under each heading."""
    if not all(isinstance(cells, list) for cells in source.values()):
        return False
    headings = list(map(str, source))
    has_headings = any(map(is_item_heading, headings)) and any(map(is_term_heading, headings))
    return has_headings and len(set(map(len, source.values()))) == 1
