"""The usual names of columns and fields, and which rows are headers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

Choice = str | int | None  # a column, by name or position
Options = Mapping[str, Any]

# Names are compared by their letters and digits, in lower case. Each list has the most telling name first.
_SUFFIXES = ("id", "code", "key", "uri", "iri", "", "name", "label")
CHILD_WORDS = ("child", "hyponym", "narrower", "subclass", "descendant", "subcategory", "subtype")
PARENT_WORDS = ["parent", "hypernym", "broader", "superclass", "ancestor", "supercategory", "supertype", "isa"]
PARENT_WORDS += ["subclassof", "manager", "reportsto", "supervisor", "parents", "parentids"]
NODE_WORDS = ("", "node", "term", "concept", "category", "class", "item", "entity", "taxon", "employee")
_EDGE_ENDS = [("id1", "id2"), ("source", "target"), ("from", "to"), ("src", "dst"), ("node1", "node2"), ("u", "v")]
_EDGE_ENDS += [("fromnode", "tonode"), ("word1", "word2")]
_USER_WORDS = ("user", "customer")
_ITEM_WORDS = ("item", "product", "movie", "book", "song", "track", "artist", "game", "article", "business")
LABEL_WORDS = ("label", "preflabel", "preferredlabel", "name", "title", "description")
_LEVEL_WORDS = (
    "level|lvl|l|tier|cat|category|department|dept|segment|sector|industry|division|section|chapter|group|"
    "domain|kingdom|phylum|class|order|family|genus|species|continent|region|country|state|city"
)
# One word of a heading, by the option that would choose its column.
_HEADING_WORDS = {
    "levels": f"(sub|super)*({_LEVEL_WORDS})",
    "path": "path|taxon|taxonomy|lineage|category|breadcrumbs?|hierarchy|classification",
    "code": "code|codes|id|notation|number",
    "label": "|".join(LABEL_WORDS),
    "children": "children|child",
}
_COLUMN_OPTIONS = ("child", "parent", "label", "weight", "length", "path", "code", "children")
SHAPE_OPTIONS = ("levels", "path", "code", "children")


def plain_name(name: str) -> str:
    """`part_of`, `part of` and `partOf` are one name, and so are `BFO:0000050` and `BFO_0000050`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_position(choice: str) -> bool:
    return choice.isascii() and choice.isdigit() and len(choice) < 10


def chosen_names(options: Options) -> list[str]:
    """The chosen columns that can only be names."""
    choices = [*map(options.get, _COLUMN_OPTIONS), *options.get("levels", ())]
    return [choice for choice in choices if isinstance(choice, str) and choice and not is_position(choice)]


def named(name: str, header: Sequence[str]) -> list[int]:
    exact = [column for column, cell in enumerate(header) if cell == name.strip()]
    return exact or [column for column, cell in enumerate(header) if plain_name(cell) == plain_name(name) != ""]


def is_heading(cell: str, option: str) -> bool:
    """Whether a cell is a usual name for the column of an option, as `Tier 2` is for `levels`."""
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", cell) if re.fullmatch(r"[\w\s.#()-]{1,50}", cell) else []
    return len(words) < 6 and any(re.fullmatch(_HEADING_WORDS[option], word.lower()) for word in words)


def is_header(cells: Sequence[str], options: Options) -> bool:
    """Whether a row has the names that the user chose, or else usual names for the columns of its shape."""
    if chosen := chosen_names(options):
        return all(named(name, cells) for name in chosen)
    for option in filter(options.__contains__, SHAPE_OPTIONS):
        places = map(str, options[option] if option == "levels" else [options[option]])
        headings = [is_heading("".join(cells[int(at) : int(at) + 1]), option) for at in places if is_position(at)]
        if 2 * sum(headings) > len(headings) and not any(map(str.isdigit, cells)):
            return True
    names = [plain_name(cell) for cell in cells]
    parents = parent_columns(names)
    # One usual name beside an unknown one may be a pair of words, as in father, parent.
    filled = sum(map(bool, names))
    is_telling = parents and (filled > 2 or (filled == 2 and names[parents[0]] not in PARENT_WORDS))
    if is_telling and not any(map(str.isdigit, names)):
        return True
    return len(cells) > 1 and bool((parents and node_columns(names)) or edge_ends(names))


def find(names: list[str], words: Sequence[str], suffixes: Sequence[str] = _SUFFIXES) -> list[int]:
    wanted = dict.fromkeys(word + suffix for suffix in suffixes for word in words)
    return [names.index(name) for name in wanted if name and name in names]


def stem(name: str) -> str | None:
    """What is left of a parent column's name without the word for parent: `parent_tax_id` gives `taxid`."""
    for word in PARENT_WORDS:
        if name.startswith(word) and (word == "parent" or name.removeprefix(word) in _SUFFIXES):
            return name.removeprefix(word)
    return name.replace("parent", "") if name.endswith(tuple("parent" + suffix for suffix in _SUFFIXES)) else None


def parent_columns(names: list[str]) -> list[int]:
    usual = find(names, PARENT_WORDS)
    # Keys such as parent_1 and parent_a are no column names.
    others = [at for at, name in enumerate(names) if re.fullmatch(r"\D{2,}", stem(name) or "") and at not in usual]
    others = [column for column in others[:10] if partners(names, column)]
    return sorted(usual + others, key=lambda column: not names[column].endswith(("id", "code")))


def partners(names: list[str], parent: int) -> list[int]:
    """Columns whose names say that they hold the same kind of key as the parent column."""
    kind = stem(names[parent])
    if kind is None:
        return []
    alike = find(names, CHILD_WORDS, [kind]) + find(names, ["", "child"], [kind]) + find(names, [kind], ["child"])
    ending = [at for at, name in enumerate(names) if kind and name.endswith(kind) and stem(name) is None]
    return alike or (ending if len(ending) == 1 and kind in ("id", "code") else [])


def node_columns(names: list[str]) -> list[int]:
    return find(names, CHILD_WORDS) + find(names, NODE_WORDS)


def edge_ends(names: list[str]) -> tuple[int, int] | None:
    for column in find(names, CHILD_WORDS) if len(names) == 2 else ():
        if names[column] == "sub" + names[1 - column]:
            return column, 1 - column
    for suffix in _SUFFIXES:
        for first, second in _EDGE_ENDS:
            if first + suffix in names and second + suffix in names:
                return names.index(first + suffix), names.index(second + suffix)
    return user_and_item(names)


def user_and_item(names: list[str]) -> tuple[int, int] | None:
    users = find(names, _USER_WORDS)
    items = find(names, _ITEM_WORDS)
    if users and items:
        return users[0], items[0]
    return None


def tells_direction(child_name: str, parent_name: str) -> bool:
    """Whether the names of two columns say which is above the other, as `source` and `target` do not."""
    return stem(parent_name) is not None or bool(find([child_name], CHILD_WORDS))


def is_number(cell: str) -> bool:
    return re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", cell) is not None
