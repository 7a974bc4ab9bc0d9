"""Turns the files and objects that users already have into `Relations`.

    source      `read_relations`: picks a reader and hands it the options that it takes
    formats     tells a file's format from its extension and its first lines
    text        opens a path or URI once, as checked lines of text

    table       delimited text; with `cells` (lines to rows), `layout` (where the data starts),
                `columns` (which column is which) and `doubts` (warnings about what was read)
    paths       one `A > B > C` a line
    obo, rdf, newick
    memory      DataFrames, networkx graphs, arrays and mappings
    streaming   `PoincareRelations`, a table read lazily

Every reader numbers its keys through `result.assemble`, and counts what it leaves out in `Relations.dropped`.
"""

from .source import read_relations
from .streaming import PoincareRelations

__all__ = ["PoincareRelations", "read_relations"]
