"""JSON, JSON Lines and YAML as objects. Numbers stay text, so that `01`, `1.10` and `No` stay what was written."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from ...core.checks import brief
from ...core.extras import import_extra
from ..origin import Origin
from ..text import SIZE_LIMIT, TextFile

NESTING_LIMIT = 410  # a path of 200 names, each an object in a list, within a wrapper
YAML_SIZE_LIMIT = 50_000_000  # PyYAML takes a minute, and gigabytes, for this much
ALIAS_LIMIT = 1_000_000  # values that aliases may add
_NULL_TAG = "tag:yaml.org,2002:null"
_MERGE_TAG = "tag:yaml.org,2002:merge"


def load_json(text: TextFile, is_lines: bool = False) -> object:
    def as_mapping(pairs: list[tuple[str, object]]) -> dict[str, object]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            raise _repeated(text, [key for key, _ in pairs])
        return mapping

    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=as_mapping
    )

    def decode(piece: str, lines_before: int) -> object:
        try:
            return decoder.decode(piece)
        except json.JSONDecodeError as error:
            raise text.error(f"this is not valid JSON: {error.msg}", lines_before + error.lineno) from None
        except RecursionError:
            raise _too_deep(text) from None

    content = text.read(SIZE_LIMIT).removeprefix("\ufeff")
    if is_lines or not content.strip():
        return [decode(line, before) for before, line in enumerate(content.split("\n")) if line.strip()]
    return decode(content, 0)


def load_yaml(text: TextFile) -> object:
    """Return the file's one document, or a list of its documents."""
    yaml = import_extra("yaml", "yaml")
    loader = _yaml_loader(yaml, text)
    content = text.read(YAML_SIZE_LIMIT)
    try:
        _check_expansion(text, yaml, yaml.parse(content, loader))
        documents = [document for document in yaml.load_all(content, loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        raise text.error(f"this is not valid, safe YAML: {error.problem[:100]}", error.problem_mark.line + 1) from None
    except yaml.YAMLError:
        raise text.error("this is not valid, safe YAML: it has a control character") from None
    if len(documents) == 1:
        return documents[0]
    return documents


def _yaml_loader(yaml: ModuleType, origin: Origin) -> type:
    """Return a safe loader that keeps scalars as text. The word `null` means None only as the value of a key."""
    safe_loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    seen = set()

    class Loader(safe_loader):
        def flatten_mapping(self, node: Any) -> None:
            # Merging rewrites a node, and a node is flattened again wherever an alias merges it.
            if node in seen:
                return
            seen.add(node)
            keys = [key.value for key, _ in node.value if key.id == "scalar" and key.tag != _MERGE_TAG]
            if len(set(keys)) < len(keys):
                raise _repeated(origin, keys, node.start_mark.line + 1)
            for position, (key, value) in enumerate(node.value):
                if value.tag == _NULL_TAG:
                    node.value[position] = (key, yaml.ScalarNode(_NULL_TAG, ""))
            super().flatten_mapping(node)

        def construct_name_or_none(self, node: Any) -> str | None:
            if node.value in ("null", "Null", "NULL"):
                return node.value
            return None

    Loader.add_constructor(_NULL_TAG, Loader.construct_name_or_none)
    Loader.yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in rules if tag in (_NULL_TAG, _MERGE_TAG)]
        for first, rules in safe_loader.yaml_implicit_resolvers.items()
    }
    return Loader


def _check_expansion(origin: Origin, yaml: ModuleType, events: Iterable[Any]) -> None:
    """Refuse before any object is built: the C loader recurses without a bound, and aliases multiply."""
    size_of: dict[str, float] = {}  # by anchor
    opened: list[tuple[str, float]] = []  # the anchor of each open collection, and the size before it
    added = 0.0
    for written, event in enumerate(events):
        if isinstance(event, yaml.AliasEvent):
            added += size_of.get(event.anchor, 0)
            if added > ALIAS_LIMIT:
                message = f"aliases may add at most {ALIAS_LIMIT:,} values, and none may hold itself"
                raise origin.error(message, event.start_mark.line + 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, written + added))
            size_of[event.anchor] = math.inf  # until it is closed
            if len(opened) > NESTING_LIMIT:
                raise _too_deep(origin)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before = opened.pop()
            size_of[anchor] = written + added - size_before


def _too_deep(origin: Origin) -> ValueError:
    return origin.error(f"objects and lists may be nested at most {NESTING_LIMIT} deep")


def _repeated(origin: Origin, keys: list[str], line: int | None = None) -> ValueError:
    key, _ = Counter(keys).most_common(1)[0]
    return origin.error(f"the name {brief(key)} stands twice in one object, which would lose its first value", line)
