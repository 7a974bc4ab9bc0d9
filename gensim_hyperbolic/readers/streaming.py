"""A table of pairs that is read anew, and lazily, each time it is iterated."""

from collections import Counter
from collections.abc import Iterator

from ..core.aliases import FilePath
from .containers.cells import checked_delimiter, delimiter_name
from .containers.delimited import data_rows
from .containers.grid import Layout
from .containers.table import Table
from .text import open_text


class PoincareRelations:
    """Stream (child, parent) pairs from a delimited file, in place of gensim's class of this name.

    The file is read lazily, and anew each time that the object is iterated, so errors come only
    then. As in gensim, it has no header and each row is a pair of strings, taken as they are but
    for their padding. Blank rows, comments and a root's row with an empty parent are skipped.
    `Relations.save` writes such a file. For a header, labels, weights or other formats, use
    `read_relations`, whose limits hold here too.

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
        delimiter = checked_delimiter(self.delimiter)
        layout = Layout(header=[], start=1, width=2, dropped=Counter())
        with open_text(self.file_path, self.encoding) as text:
            table = Table(text, [], 2, lambda _: data_rows(text, delimiter, layout, comments=None))
            table.delimiter_name = delimiter_name(delimiter)
            for number, cells in table.select([0, 1], needed=2):
                child, parent = (str(cell).strip() for cell in cells)
                if parent and not child:
                    raise text.error("the child is empty", number)
                if parent:
                    yield child, parent
