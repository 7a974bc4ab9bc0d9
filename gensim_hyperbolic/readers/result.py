"""The last step of every reader."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ..core.keys import Key
from ..core.relations import Relations, from_pairs

logger = logging.getLogger(__name__)
Text = TypeVar("Text")  # a label, or a tuple of synonyms


def assemble(pairs: Iterable[Sequence[Key]], dropped: Mapping[str, int], **texts: Mapping[Any, object]) -> Relations:
    """Number the keys. The other arguments are read last, so a generator of pairs may still be filling them.

    `texts` are attributes of `Relations`, such as `labels`. Keys that are in no pair are removed from them.
    """
    relations = from_pairs(pairs)
    relations.dropped = {reason: count for reason, count in dropped.items() if count}
    for name, by_key in texts.items():
        setattr(relations, name, of_nodes(relations, by_key))
    return relations


def of_nodes(relations: Relations, by_key: Mapping[Key, Text]) -> dict[Key, Text]:
    return {key: text for key in relations.nodes if (text := by_key.get(key))} if by_key else {}


def log_dropped(name: str, dropped: Mapping[str, int]) -> None:
    for reason, count in dropped.items():
        logger.info("%s: left out %s: %d", name, reason, count)
