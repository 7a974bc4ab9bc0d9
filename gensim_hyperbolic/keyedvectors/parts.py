"""Decides how to take pairs that are scored or drawn with some vectors, and may be only a part of their graph."""

import logging

import numpy as np

from ..core.decision import Decision, as_decided, decide
from ..core.kinds import Claim
from ..core.relations import Relations
from .vectors import PoincareKeyedVectors

logger = logging.getLogger(__name__)

_JUDGED_PAIRS = 1000  # tell the order as well as all would
_CLEAR_LEAD = 0.1  # in mean probability; vectors that are hardly trained believe neither way round


def decide_with_vectors(relations: Relations, directed: bool | None, kv: PoincareKeyedVectors) -> Decision:
    """Return `decide`, except that pairs of only some of the keys are what the vectors were trained as.

    The shape of a part says little: some leaves with their parents look like users with their items.
    """
    is_told = directed is not None or relations.claim in (Claim.HIERARCHY, Claim.NETWORK)
    is_whole = len(relations.nodes) >= len(kv)
    if is_told or is_whole or kv.calibration is None:
        return decide(relations, directed)
    directed = kv.calibration.directed
    turn = directed and relations.claim is Claim.NOTHING and _has_parent_first(relations, kv)
    if turn:
        logger.info("the vectors show that the pairs have the parent first")
    return as_decided(relations, directed, turn)


def _has_parent_first(relations: Relations, kv: PoincareKeyedVectors) -> bool:
    sample = relations[:: len(relations) // _JUDGED_PAIRS + 1]
    known = [(first, second) for first, second in sample if first in kv and second in kv]
    if not known:
        return False
    kv.check_points()
    firsts, seconds = map(list, zip(*known, strict=True))
    lead = kv.is_a(seconds, firsts) - kv.is_a(firsts, seconds)
    return bool(np.mean(lead) > _CLEAR_LEAD)
