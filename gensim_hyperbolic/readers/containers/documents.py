"""JSON, JSON Lines and YAML as objects. Numbers stay text, so that `01`, `1.10` and `No` stay what was written."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Any

from ...core.checks import brief
from ...core.extras import import_extra
from ...core.keys import Key
from ..headers import Options
from ..origin import Origin
from ..text import SIZE_LIMIT, TextFile
from .layout import COLUMN_LIMIT, from_grid
from .table import Table, file_cell, from_columns

NESTING_LIMIT = 410  # a path of 200 names, each an object in a list, within a wrapper
YAML_SIZE_LIMIT = 50_000_000  # PyYAML takes a minute, and gigabytes, for this much
ALIAS_LIMIT = 1_000_000  # values that aliases may add
_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


def load_json(text: TextFile, is_lines: bool = False) -> object:
    def mapping(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(found := dict(pairs)) < len(pairs):
            raise _repeated(text, (key for key, _ in pairs))
        return found

    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=mapping)
    content, values = text.read(SIZE_LIMIT).removeprefix("\ufeff"), []
    for skipped, piece in enumerate(content.split("\n") if is_lines else [content]):
        try:
            values += [decoder.decode(piece)] if piece.strip() else []
        except json.JSONDecodeError as error:
            raise text.error(f"this is not valid JSON: {error.msg}", skipped + error.lineno) from None
        except RecursionError:
            raise _too_deep(text) from None
    return values[0] if values and not is_lines else values


def load_yaml(text: TextFile) -> object:
    yaml = import_extra("yaml", "yaml")
    safe: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

    class Loader(safe):
        yaml_implicit_resolvers = {  # noqa: RUF012
            first: [rule for rule in rules if rule[0] in _KEPT_TAGS]
            for first, rules in safe.yaml_implicit_resolvers.items()
        }

        def construct_mapping(self, node: Any, deep: bool = False) -> dict[Key, object]:
            keys = [key.value for key, _ in node.value if key.id == "scalar"] if node.id == "mapping" else []
            if len(set(keys)) < len(keys):
                raise _repeated(text, keys, node.start_mark.line + 1)
            return super().construct_mapping(node, deep)

    content = text.read(YAML_SIZE_LIMIT)
    try:
        _check_expansion(text, yaml, yaml.parse(content, Loader))
        documents = [one for one in yaml.load_all(content, Loader) if one is not None]
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "it has a control character")
        raise text.error(f"this is not valid, safe YAML: {problem[:100]}", mark and mark.line + 1) from None
    return documents[0] if len(documents) == 1 else documents


def _check_expansion(text: TextFile, yaml: ModuleType, events: Iterable[Any]) -> None:
    """Before any object is built: the C loader recurses without a bound, and aliases multiply."""
    size_of: dict[str, float] = {}
    opened: list[tuple[str, float]] = []
    written, size = 0, 0.0
    for event in events:
        written, size = written + 1, size + 1
        if isinstance(event, yaml.AliasEvent):
            size += size_of.get(event.anchor, 0)
            if size - written > ALIAS_LIMIT:
                message = f"aliases may add at most {ALIAS_LIMIT:,} values, and none may hold itself"
                raise text.error(message, event.start_mark.line + 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size_of[event.anchor] = float("inf")
            if len(opened) > NESTING_LIMIT:
                raise _too_deep(text)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            size_of[anchor] = size - before


def _too_deep(origin: Origin) -> ValueError:
    return origin.error(f"objects and lists may be nested at most {NESTING_LIMIT} deep")


def _repeated(text: TextFile, keys: Iterable[str], line: int | None = None) -> ValueError:
    key = Counter(keys).most_common(1)[0][0]
    return text.error(f"the name {brief(key)} stands twice in one object, which would lose its first value", line)


def object_table(
    name: str,
    rows: list[Any] | Mapping[Key, Any],
    options: Options,
    header: bool | None,
    convert: Callable[[object], object] = file_cell,
) -> Table:
    """The table in a list of records, a list of rows, or a mapping of columns."""
    origin = Origin(name, "record")
    if isinstance(rows, Mapping):
        columns = [list(column.values() if isinstance(column, Mapping) else column) for column in rows.values()]
        rows = [dict(zip(rows, cells, strict=True)) for cells in zip(*columns, strict=True)]
    rows = rows if isinstance(rows, list | tuple) else []
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        grid = [list(map(convert, row if isinstance(row, list | tuple) else [row])) for row in rows]
        return from_grid(origin, grid, options, header)
    fields = list(dict.fromkeys(field for record in rows for field in record))
    if len(fields) > COLUMN_LIMIT:
        raise origin.error(f"a table may have at most {COLUMN_LIMIT:,} columns")

    def cells(at: int, count: int) -> list[object]:
        return [convert(record.get(fields[at])) for record in rows[:count]]

    return from_columns(origin, list(map(str, fields)), len(rows), cells)
