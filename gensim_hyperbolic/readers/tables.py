"""Reads a table from any container: picks its shape, and checks the result."""

from collections.abc import Callable

from ..core.kinds import Claim
from ..core.relations import Relations
from . import soundness
from .containers.table import Table
from .guesses import guess_for_lines, guess_options
from .options import as_list, call_with, without
from .origin import Options, Unclear
from .shapes.codes import read_codes
from .shapes.link_types import rows_where
from .shapes.links import read_links
from .shapes.lists import has_neighbour_lists, read_adjacency, read_parent_lists
from .shapes.nested import read_children_column
from .shapes.paths import read_levels, read_path_column
from .soundness import Purpose

# By the option or the format that asks for it: each shape's reader, and what its pairs are by nature.
_SHAPES: dict[str, tuple[Callable[..., Relations], Claim]] = {
    "adjacency": (read_adjacency, Claim.CHILD_FIRST),
    "parents": (read_parent_lists, Claim.CHILD_FIRST),
    "levels": (read_levels, Claim.HIERARCHY),
    "path": (read_path_column, Claim.HIERARCHY),
    "code": (read_codes, Claim.HIERARCHY),
    "children": (read_children_column, Claim.CHILD_FIRST),
}


def read_table(table: Table, options: Options, purpose: Purpose) -> Relations:
    """The options are those that the container has left."""
    if options.get("where"):
        table = rows_where(table, {column: as_list(values) for column, values in options["where"].items()})
    shape = next((name for name in _SHAPES if name in options or name == options.get("format")), None)
    if not options and has_neighbour_lists(table):
        shape = "adjacency"
    if shape is None:
        return _read_links(table, options, purpose)

    reader, claim = _SHAPES[shape]
    used = ("format", "where") if options.get("format") == shape else ("where",)
    relations = call_with(without(options, *used), f"{table.origin.name}, read by {shape}", reader, table)
    relations.claim = claim
    if shape in ("levels", "path"):
        soundness.check_first_row(table, relations, refuses_any_doubt=False)
    return relations


def _read_links(table: Table, options: Options, purpose: Purpose) -> Relations:
    is_chosen = "child" in options or "parent" in options
    what = f"{table.origin.name}, read as a table of links"
    try:
        relations, ends = call_with(without(options, "where"), what, read_links, table)
        if options.get("where") != {}:
            soundness.check_link_types(table, relations, ends)
        soundness.check_links(table, relations, ends, is_chosen, purpose)
    except Unclear as error:
        if not is_chosen:
            error.guesses = [*guess_for_lines(table.origin), *(error.guesses or guess_options(table))]
        raise
    return relations
