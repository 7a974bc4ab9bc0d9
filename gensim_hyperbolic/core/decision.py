"""Decides how to take some pairs: as a hierarchy, which then has the child first, or as a network."""

import copy
import logging
from typing import NamedTuple

import numpy as np

from .checks import flag
from .detection import detect
from .kinds import Claim, Kind
from .relations import Pair, Relations, renumbered

logger = logging.getLogger(__name__)

_COMPARED_PAIRS = 1000  # tell the order as well as all would, and keep a small update of a big model quick
_FEWEST_REVERSED = 3  # one or two reversed pairs may well be meant as they are


class Decision(NamedTuple):
    """How some pairs are taken."""

    relations: Relations  # they claim this decision, so that they are never judged again
    directed: bool
    turned: bool


def decide(relations: Relations, directed: bool | None) -> Decision:
    """Believe `directed` or, if it is None, find out what the pairs are. The given relations do not change."""
    if directed is not None:
        return as_decided(relations, flag("directed", directed), turn=False)
    kind = detect(relations) if len(relations) else Kind.HIERARCHY
    logger.info("the pairs were found to be %s", kind.value)
    if kind is Kind.NETWORK and relations.claim is not Claim.NETWORK:
        logger.info(
            'if they are (narrower, broader) pairs of which some are wrong, use method="noisy" (--method noisy)'
        )
    return as_decided(relations, directed=kind is not Kind.NETWORK, turn=kind is Kind.PARENT_FIRST)


def as_decided(relations: Relations, directed: bool, turn: bool) -> Decision:
    """Apply a decision to a copy of some relations."""
    decided = turned(relations) if turn else copy.copy(relations)
    decided.claim = claim_of(directed)
    return Decision(decided, directed, turn)


def claim_of(directed: bool) -> Claim:
    """Return the claim of pairs that were decided on."""
    return Claim.HIERARCHY if directed else Claim.NETWORK


def turned(relations: Relations) -> Relations:
    """Return a copy with each pair swapped. Its nodes are numbered as if the pairs had been read that way."""
    numbered = renumbered(relations.nodes, relations.pairs[:, ::-1])
    swapped = copy.copy(relations)
    swapped.nodes = numbered.nodes
    swapped.pairs = numbered.pairs
    return swapped


def has_parent_first(later: Relations, known: Relations | None, was_turned: bool) -> bool:
    """Return whether more pairs of a hierarchy have the parent first.

    They come the same way round as the first did, unless their source or the known pairs show otherwise.

    Args:
        later: The pairs to judge.
        known: The hierarchy so far, child first, if it is at hand.
        was_turned: Whether that came with the parent first.
    """
    if later.claim in (Claim.CHILD_FIRST, Claim.HIERARCHY):
        return False
    if known is None:
        return was_turned
    sample = later[:: len(later) // _COMPARED_PAIRS + 1]
    known_pairs = _pairs_among(known, sample)
    alike_count = sum((first, second) in known_pairs for first, second in sample)
    reversed_count = sum((second, first) in known_pairs for first, second in sample)
    if was_turned:
        return reversed_count >= alike_count
    return reversed_count >= _FEWEST_REVERSED and reversed_count - alike_count > len(sample) / 2


def _pairs_among(relations: Relations, others: list[Pair]) -> set[Pair]:
    """Return the pairs of the relations whose two keys both occur in the others."""
    keys = {key for pair in others for key in pair}
    occurs = np.fromiter(map(keys.__contains__, relations.nodes), bool, len(relations.nodes))
    pairs = relations.pairs[occurs[relations.pairs[:, 0]]]
    return set(Relations(relations.nodes, pairs[occurs[pairs[:, 1]]]))
