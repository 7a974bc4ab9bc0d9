"""A table of pairs that is read anew, and lazily, each time it is iterated."""

from collections.abc import Iterator

from ..core.aliases import FilePath
from ..core.checks import brief
from .containers.delimited import delimited_table
from .result import log_dropped
from .shapes.columns import link_columns
from .shapes.links import Links
from .text import open_text


class PoincareRelations:
    """Stream (child, parent) pairs from a delimited file, in place of gensim's class of this name.

    The file is read lazily, and anew each time that the object is iterated, so errors come only
    then. It is read as `read_relations` reads a table of links, within the same limits. Keys are
    strings. Blank rows and comments are skipped, and so is a header with usual column names, with
    a warning. `Relations.save` writes such a file. For labels, weights or other formats, use
    `read_relations`.

    Args:
        file_path: A local path or any smart_open URI, compressed or not.
        encoding: The file's text encoding.
        delimiter: The character between the two keys.

    Raises:
        ValueError: The file does not exist, or has a row that is not a pair.

    Example:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from gensim_hyperbolic import PoincareRelations, read_relations
        >>> with TemporaryDirectory() as folder:
        ...     file = Path(folder, "pets.tsv.gz")
        ...     read_relations({"pug": "dog", "dog": "pet"}).save(file)
        ...     list(PoincareRelations(file))
        [('pug', 'dog'), ('dog', 'pet')]
    """

    def __init__(self, file_path: FilePath, encoding: str = "utf8", delimiter: str = "\t") -> None:
        self.file_path = file_path
        self.encoding = encoding
        self.delimiter = delimiter

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Open the file, and yield its (child, parent) pairs in order."""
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
