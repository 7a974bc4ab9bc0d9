"""Turns files and tables of annotations into a mapping from each item's name to its terms.

`opening` picks the container, and `records` gathers the rows that these two give:

standards    GAF, HPOA and GMT, by their specifications
item_tables  any other table, whose columns `item_columns` finds, and whose cells `term_lists` splits

`queries` reads the command's file of queries with them.
"""

from .opening import read_annotations
from .records import Annotations

__all__ = ["Annotations", "read_annotations"]
