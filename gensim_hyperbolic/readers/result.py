"""The last step of every reader."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from ..core.keys import Key
from ..core.relations import Relations, from_pairs

logger = logging.getLogger(__name__)


def assemble(pairs: Iterable[Any], labels: Mapping[Any, str], dropped: Mapping[str, int]) -> Relations:
    """Number the keys. `labels` and `dropped` are read last, so a generator of pairs may still be filling them."""
    relations = from_pairs(pairs)
    nodes: list[Key] = relations.nodes if labels else []
    relations.labels = {key: label for key in nodes if (label := labels.get(key))}
    relations.dropped = {reason: count for reason, count in dropped.items() if count}
    return relations


def log_dropped(name: str, dropped: Mapping[str, int]) -> None:
    for reason, count in dropped.items():
        logger.info("%s: left out %s: %d", name, reason, count)
