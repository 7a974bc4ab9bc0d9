"""DataFrames and Parquet files as a `Table`. An index comes after the columns, so that their positions stay."""

from typing import TYPE_CHECKING

from ...core.extras import import_extra
from ..origin import Origin
from ..text import SIZE_LIMIT, TextFile
from .table import CELL_LIMIT, Table, file_cell, from_columns, own_cell

if TYPE_CHECKING:
    import pandas

_BATCH_ROWS = 1024  # few enough that a value repeated from a dictionary is caught early


def frame_table(frame: "pandas.DataFrame") -> Table:
    levels = [frame.index.get_level_values(at).to_series() for at in range(frame.index.nlevels)]
    names = [str(name) for name in frame.columns]
    kept = [at for at, name in enumerate(frame.index.names) if str(name) not in names]
    # Integers without a name most often count the rows; anything else names them.
    unnamed = "index" if levels[0].dtype.kind in "iu" else "id"
    kept = [at for at in kept if frame.index.names[at] is not None or (len(kept) == 1 and unnamed not in names)]
    columns = [frame.iloc[:, at] for at in range(len(names))] + [levels[at] for at in kept]
    names += [unnamed if frame.index.names[at] is None else str(frame.index.names[at]) for at in kept]

    def cells(at: int, count: int) -> list[object]:
        column = columns[at].iloc[:count]
        values = zip(column.tolist(), column.isna().tolist(), strict=True)
        return ["" if is_missing else cell if type(cell) is str else own_cell(cell) for cell, is_missing in values]

    return from_columns(Origin("the DataFrame"), names, len(frame), cells, is_lenient=True, index_columns=len(kept))


def parquet_table(file: TextFile) -> Table:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    too_big = file.error(f"a Parquet file may unpack to at most {CELL_LIMIT:,} cells and {SIZE_LIMIT:,} bytes")
    content, batches, size = arrow.BufferReader(file.read_bytes()), [], 0
    try:
        opened = parquet.ParquetFile(content)
        groups = [opened.metadata.row_group(at) for at in range(opened.metadata.num_row_groups)]
        values = sum(group.column(at).num_values for group in groups for at in range(group.num_columns))
        if values > CELL_LIMIT or sum(group.total_byte_size for group in groups) > SIZE_LIMIT:
            raise too_big
        for batch in opened.iter_batches(_BATCH_ROWS, use_threads=False):
            batches.append(batch)
            if (size := size + batch.nbytes) > SIZE_LIMIT:
                raise too_big
        table = arrow.Table.from_batches(batches, opened.schema_arrow)
    except (arrow.ArrowException, OSError):
        raise file.error("this is not a Parquet file, or it is damaged") from None
    indexes = (table.schema.pandas_metadata or {}).get("index_columns", [])
    for index in indexes:
        if isinstance(index, dict) and index["name"]:  # pandas keeps only the ends of an index of even steps
            counted = range(index["start"], index["stop"], index["step"])[: len(table)]
            table = table.append_column(str(index["name"]), arrow.array(counted))

    def cells(at: int, count: int) -> list[object]:
        return list(map(file_cell, table.column(at)[:count].to_pylist()))

    count = sum(isinstance(index, str) or bool(index["name"]) for index in indexes)
    return from_columns(Origin(file.name), table.column_names, len(table), cells, index_columns=count)
