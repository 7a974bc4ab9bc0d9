"""DataFrames and Parquet files as a `Table`. A named index comes first, as pandas prints and saves it."""

from typing import TYPE_CHECKING

import numpy as np

from ...core.extras import import_extra
from ..origin import Options, Origin
from ..text import SIZE_LIMIT, TextFile
from .table import Cell, Table, file_cell, from_columns, own_cell

if TYPE_CHECKING:
    import pandas
    import pyarrow

CELL_LIMIT = 50_000_000
_BATCH_ROWS = 1024  # few enough that a value repeated from a dictionary is caught early
_EXACT_FLOAT32 = 2**24


def frame_table(frame: "pandas.DataFrame", options: Options) -> Table:
    """An index without a name is a last column without a heading, which counts only if the parents refer to it."""
    header = [str(name) for name in frame.columns]
    columns = [frame.iloc[:, position] for position in range(len(header))]
    for level, name in reversed(list(enumerate(frame.index.names))):
        heading = "" if name is None else str(name)
        if heading not in header and (heading or "format" not in options):
            position = 0 if heading or len(header) == 1 else len(header)
            header.insert(position, heading)
            columns.insert(position, frame.index.get_level_values(level).to_series())

    def cells(column: int, rows: slice) -> list[Cell]:
        part = columns[column].iloc[rows]
        return list(map(own_cell, _values(part.tolist(), str(part.dtype).lower() == "float32")))

    return from_columns(Origin("the DataFrame"), header, len(frame), cells)


def parquet_table(file: TextFile) -> Table:
    arrow = import_extra("pyarrow", "parquet")
    table = _read_parquet(file)
    header = list(table.column_names)
    columns = list(table.columns)
    for index in reversed((table.schema.pandas_metadata or {}).get("index_columns", [])):
        if isinstance(index, dict) and index["name"]:  # pandas keeps only the ends of an index of even steps
            header.insert(0, str(index["name"]))
            columns.insert(0, arrow.array(range(index["start"], index["stop"], index["step"])[: len(table)]))
        elif index in header and index.startswith("__index_level_"):
            header[header.index(index)] = ""
        elif index in header:
            columns.insert(0, columns.pop(header.index(index)))
            header.insert(0, header.pop(header.index(index)))

    def cells(column: int, rows: slice) -> list[Cell]:
        part = columns[column][rows]
        return list(map(file_cell, _values(part.to_pylist(), part.type == arrow.float32())))

    return from_columns(Origin(file.name), header, len(table), cells)


def _values(values: list[object], is_float32: bool) -> list[object]:
    """A float32 that is too large to hold every digit is written as a rounded number, which no id may be."""
    if not is_float32:
        return values
    return [f"{one:.5e}" if isinstance(one, float) and np.abs(one) >= _EXACT_FLOAT32 else one for one in values]


def _read_parquet(file: TextFile) -> "pyarrow.Table":
    arrow = import_extra("pyarrow", "parquet")
    parquet = import_extra("pyarrow.parquet", "parquet")
    too_big = file.error(f"a Parquet file may unpack to at most {CELL_LIMIT:,} cells and {SIZE_LIMIT:,} bytes")
    content = arrow.BufferReader(file.read_bytes())
    batches = []
    size = 0
    try:
        opened = parquet.ParquetFile(content)
        groups = [opened.metadata.row_group(group) for group in range(opened.metadata.num_row_groups)]
        cell_count = sum(group.column(column).num_values for group in groups for column in range(group.num_columns))
        if cell_count > CELL_LIMIT or sum(group.total_byte_size for group in groups) > SIZE_LIMIT:
            raise too_big
        for batch in opened.iter_batches(_BATCH_ROWS, use_threads=False):
            batches.append(batch)
            size += batch.nbytes
            if size > SIZE_LIMIT:
                raise too_big
        return arrow.Table.from_batches(batches, opened.schema_arrow)
    except (arrow.ArrowException, OSError):
        raise file.error("this is not a Parquet file, or it is damaged") from None
