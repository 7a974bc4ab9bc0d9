"""The names of relation types, which OBO and RDF share."""

import re
from collections.abc import Iterable
from typing import Any

from ..core.checks import brief

IS_A = "is_a"


def checked_relations(relations: Any) -> list[str]:
    names = list(relations) if isinstance(relations, Iterable) and not isinstance(relations, str) else [relations]
    if not names or not all(isinstance(name, str) and plain_name(name) for name in names):
        raise ValueError(f"relations= (--relation) must be one name or more, such as 'part_of', not {brief(relations)}")
    return names


def plain_name(name: str) -> str:
    """`part_of`, `part of` and `partOf` are one name, and so are `BFO:0000050` and `BFO_0000050`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def unknown_relation(relation: str, present: Iterable[str]) -> str:
    names = sorted(set(present))
    listed = ", ".join(map(brief, names[:30])) + (", ..." if len(names) > 30 else "")
    return f"relations= (--relation) asks for {brief(relation)}, but the file has only {listed}"
