"""Turns the files and objects that users already have into `Relations`, in two steps.

    source       `read_relations`; `dispatch` picks a container and a shape, and hands each the options that it takes
    formats      tells a file's format from its extension and its first bytes
    text         opens a path or URI once; `origin` names it in messages
    objects      tells the shape of JSON, YAML or a dict
    headers      the usual names of columns and fields

    containers/  bytes to rows (a `Table`) or to objects
    shapes/      rows or objects to pairs
    ontologies/, newick, ncbi, graphs, memory      sources that have a shape of their own
    streaming    `PoincareRelations`, a table read lazily

    doubts       warnings about what was read, among them the net under all readers
    advice       the call that would probably read a file. It is only ever shown, never made

Every reader numbers its keys through `result.assemble`, and counts what it leaves out in `Relations.dropped`.
"""

from .dispatch import FORMATS
from .source import read_addition, read_either_way, read_relations
from .streaming import PoincareRelations

__all__ = ["FORMATS", "PoincareRelations", "read_addition", "read_either_way", "read_relations"]
