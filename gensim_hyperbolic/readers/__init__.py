"""Turns the files and objects that users already have into `Relations`, or refuses them with a call that works.

1. `dispatch` picks one of the `containers`, which gives a table or nested objects; `objects` finds the way in those.
2. `tables` picks one of the `shapes`, which gives rows of links.
3. `collect` numbers their keys, and cleans them by the rules of `spelling`.
4. `soundness` checks the result. If it fails, `advice` tries the `guesses` on the whole source.

`ontologies`, `newick`, `ncbi`, `graphs` and `memory` read sources that have a shape and keys of their own.
"""

from .formats import FORMATS
from .source import read_addition, read_either_way, read_relations
from .streaming import PoincareRelations

__all__ = ["FORMATS", "PoincareRelations", "read_addition", "read_either_way", "read_relations"]
