"""A table of pairs that is read anew, and lazily, each time it is iterated."""

import os
from collections.abc import Iterator

from ..core.checks import brief
from .containers.delimited import delimited_table
from .result import log_dropped
from .shapes.columns import link_columns
from .shapes.links import Links
from .text import open_text


class PoincareRelations:
    """Streams (child, parent) tuples of text from a delimited file, in place of gensim's class of this name.

    The file is read by the rules of `read_relations` for tables, so a row that is no pair is an error.

    Args:
        file_path: a local path or a URI, compressed or not.
        encoding: the file's text encoding.
        delimiter: the character between the two keys.
    """

    def __init__(self, file_path: str | os.PathLike, encoding: str = "utf8", delimiter: str = "\t") -> None:
        self.file_path = file_path
        self.encoding = encoding
        self.delimiter = delimiter

    def __iter__(self) -> Iterator[tuple[str, str]]:
        with open_text(self.file_path, self.encoding) as text:
            table = delimited_table(text, {}, None, self.delimiter)
            if table is None:
                return
            links = Links(table, link_columns(table, None, None, None, None, None))
            if table.dropped["header rows"]:
                text.warn(
                    f"{brief(table.header)} was skipped as a header; if it is a pair, use read_relations with "
                    "header=False"
                )
            yield from links.pairs(keep_details=False)
            log_dropped(text.name, +table.dropped)
