"""The usual headings of columns and fields, and what they say."""

import itertools
import re
from collections.abc import Iterable, Sequence

from .origin import Options

Choice = str | int | None  # a column, by name or position

# Names are compared by their letters and digits, in lower case. Each list has the most telling name first.
_ID_WORDS = ("id", "code", "key", "uri", "iri")
_SUFFIXES = (*_ID_WORDS, "", "name", "label")
CHILD_WORDS = ("child", "hyponym", "narrower", "subclass", "descendant", "subcategory", "subtype")
PARENT_WORDS = (
    *("parent", "hypernym", "broader", "superclass", "ancestor", "supercategory", "supertype", "isa"),
    *("subclassof", "subpropertyof", "subtypeof", "manager", "reportsto", "supervisor", "parents", "parentids"),
)
CHILDREN_WORDS = ("children", "childids", "childnodes", "subcategories")
NODE_WORDS = ("", "node", "term", "concept", "category", "class", "item", "entity", "taxon", "employee")
LABEL_WORDS = ("label", "preflabel", "preferredlabel", "name", "title", "description")
_EDGE_ENDS = (
    *(("id1", "id2"), ("source", "target"), ("source", "destination"), ("from", "to"), ("src", "dst"), ("u", "v")),
    *(("node1", "node2"), ("fromnode", "tonode"), ("word1", "word2"), ("head", "tail"), ("subject", "object")),
)
_USER_WORDS = ("user", "customer")
_ITEM_WORDS = ("item", "product", "movie", "book", "song", "track", "artist", "game", "article", "business")

# The last word of a heading tells what its column holds, as in "Minor Group" or "2022 NAICS Code".
_LAST_WORDS = {
    "level": "(sub|super)*(level|lvl|l|tier|cat|category|department|dept|segment|sector|industry|division|section|"
    "chapter|group|domain|kingdom|phylum|class|order|family|genus|species|continent|region|country|state|city)",
    "path": "path|taxon|taxonomy|lineage|category|breadcrumbs?|hierarchy|classification",
    "id": "id|code|codes|key|uri|iri|notation|number",
    "label": "label|name|title|description|text|definition",
    "number": "value|count|size|price|amount|score|weight|length|quantity|total|depth|rank|year|confidence",
    "children": "children|child",
    "node": "|".join(NODE_WORDS[1:] + CHILD_WORDS + PARENT_WORDS),
}
_MOST_PARENT_COLUMNS = 10  # each is compared with all other columns
_COLUMN_OPTIONS = ("child", "parent", "label", "weight", "length", "path", "code", "children")


def plain_name(name: str) -> str:
    """Return the form in which `part_of`, `part of` and `partOf` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_position(choice: str) -> bool:
    return choice.isascii() and choice.isdigit() and len(choice) < 10


def is_number(cell: str) -> bool:
    return re.fullmatch(r"-?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", cell) is not None


def numbered_forms(cells: Iterable[str]) -> set[str]:
    """Return the forms of the cells that have numbers: `node0` for `node1` and for `node27`."""
    return {re.sub(r"\d+", "0", cell) for cell in cells if re.search(r"\d", cell)}


def chosen_names(options: Options) -> list[str]:
    """Return the columns that the user chose, and that can only be names."""
    choices = [*map(options.get, _COLUMN_OPTIONS), *options.get("levels", ()), *options.get("where", ())]
    return [choice for choice in choices if isinstance(choice, str) and choice and not is_position(choice)]


def named(name: str, header: Sequence[str]) -> list[int]:
    """Return the columns that have this name: exactly, or else but for case and punctuation."""
    exact = [column for column, cell in enumerate(header) if cell == name.strip()]
    return exact or [column for column, cell in enumerate(header) if plain_name(cell) == plain_name(name) != ""]


def is_heading(cell: str, *kinds: str) -> bool:
    """Return whether a cell is a usual heading for one of these kinds of column, or by default for any."""
    if not re.fullmatch(r"[\w\s.#()-]{1,50}", cell):
        return False
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", cell)
    if not 0 < len(words) < 6:
        return False
    return any(re.fullmatch(_LAST_WORDS[kind], words[-1].lower()) for kind in kinds or _LAST_WORDS)


def subject_of(heading: str) -> str:
    """Return what a heading is about: "Level 1" for "Level 1 code", and for "Level 1 title"."""
    return re.sub(rf"[\W_]*({_LAST_WORDS['id']}|{_LAST_WORDS['label']}|desc)\W*$", "", heading, flags=re.IGNORECASE)


def find(names: Sequence[str], words: Sequence[str], suffixes: Sequence[str] = _SUFFIXES) -> list[int]:
    """Return the columns whose plain names are one of the words and one of the suffixes, the most telling first."""
    wanted = dict.fromkeys(word + suffix for suffix in suffixes for word in words)
    return [names.index(name) for name in wanted if name and name in names]


def parent_stem(name: str) -> str | None:
    """Return the rest of a parent column's plain name, such as `taxid` of `parenttaxid`, or None for other columns."""
    for word in PARENT_WORDS:
        if name.startswith(word) and name.removeprefix(word) in _SUFFIXES:
            return name.removeprefix(word)
    if re.fullmatch(rf"parent\D{{2,}}|.+parent({'|'.join(_SUFFIXES)})", name):
        return name.replace("parent", "")
    return None


def partners(names: Sequence[str], parent: int) -> list[int]:
    """Return the columns whose names say that they hold the same kind of key as a parent column."""
    stem = parent_stem(names[parent])
    if stem is None:
        return []
    return find(names, (*CHILD_WORDS, ""), [stem]) + find(names, [stem], ["child"])


def parent_columns(names: Sequence[str]) -> list[int]:
    """Return the columns that are named for parents, those of ids first."""
    usual = find(names, PARENT_WORDS)
    compound = [at for at, name in enumerate(names) if "parent" in name and at not in usual][:_MOST_PARENT_COLUMNS]
    compound = [column for column in compound if partners(names, column)]
    return sorted(usual + compound, key=lambda column: not names[column].endswith(("id", "code")))


def node_columns(names: Sequence[str]) -> list[int]:
    """Return the columns that are named for a row's own node, the most telling first."""
    ids = [at for at, name in enumerate(names) if name.endswith(("id", "code")) and parent_stem(name) is None]
    usual_ids = find(names, NODE_WORDS, _ID_WORDS)
    return list(dict.fromkeys(find(names, CHILD_WORDS) + usual_ids + ids + find(names, NODE_WORDS)))


def edge_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """Return the two columns that are named as a pair, such as `source` and `target`."""
    for child in find(names, CHILD_WORDS):
        if len(names) == 2 and names[child] == "sub" + names[1 - child]:
            return child, 1 - child
    for suffix in _SUFFIXES:
        for first, second in _EDGE_ENDS:
            if first + suffix in names and second + suffix in names:
                return names.index(first + suffix), names.index(second + suffix)
    if _series_length(names) == 2 and not is_heading(names[0], "level"):  # as in protein1, protein2
        return 0, 1
    return user_and_item(names)


def _series_length(names: Sequence[str]) -> int:
    """Return how many of the first names are one word, numbered from 1."""
    word = "".join(names[:1]).removesuffix("1")
    if not word.isalpha():
        return 0
    return sum(1 for _ in itertools.takewhile(lambda item: item[1] == f"{word}{item[0]}", enumerate(names, 1)))


def user_and_item(names: Sequence[str]) -> tuple[int, int] | None:
    users = find(names, _USER_WORDS)
    items = find(names, _ITEM_WORDS)
    if users and items:
        return users[0], items[0]
    return None


def tells_direction(child_name: str, parent_name: str) -> bool:
    """Return whether the names of two columns say which is above the other, as `source` and `target` do not."""
    return parent_stem(parent_name) is not None or bool(find([child_name], CHILD_WORDS))


def names_links(cells: Sequence[str], options: Options) -> bool:
    """Return whether a row has the names that the user chose, or else those of both ends of a link."""
    chosen = chosen_names(options)
    if chosen:
        return all(named(name, cells) for name in chosen)
    names = [plain_name(cell) for cell in cells]
    if parent_columns(names) and (find(names, CHILD_WORDS) or find(names, NODE_WORDS)):
        return True
    return edge_ends(names) is not None


def has_usual_headings(cells: Sequence[str]) -> bool:
    """Return whether enough of a row's cells are usual headings that it may be a header."""
    filled = [cell for cell in cells if cell]
    if not filled or any(map(is_number, filled)):
        return False
    names = [plain_name(cell) for cell in filled]
    if len(filled) > 2 and (parent_columns(names) or _series_length(names) > 2):
        return True
    if find(names, PARENT_WORDS, _ID_WORDS):  # `Parent ID` can only be a heading, whereas `parent` may be a key
        return True
    usual = sum(is_heading(cell) for cell in filled)
    return usual == len(filled) or (usual >= 2 and 3 * usual >= len(filled))


def is_header(cells: Sequence[str], options: Options) -> bool:
    """Return whether a row may be a header, judged by itself."""
    return names_links(cells, options) or (not chosen_names(options) and has_usual_headings(cells))
