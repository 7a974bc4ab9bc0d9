"""Weighs the points against the counts, which makes the score of `is_a`.

No pair is known to be true or false, so the weights cannot be fitted to a user's data. They are rounded from a fit to
the validation folds of BLESS, LEDS, WBLESS and HyperLex. Only the threshold comes from the pairs at hand.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from ...core.aliases import FloatArray
from ...keyedvectors.calibration import FEATURE_COUNT, Calibration
from ...keyedvectors.evidence import Evidence
from ...training.arguments import Settings
from .counts import CountedPairs, PairSampler

_TRAINED_WEIGHT = 0.5  # of the logit that training fits, which has the distance and the biases
_TRAINED_SLOPE = 2  # of that logit in the gap between two points, as in cython_src/noisy.pxi
_STRENGTH_WEIGHT = 0.65
_PATH_WEIGHT = 0.35
_FAINT_PATH = 0.005  # paths count by their logarithm from about this strength
_BREADTH_WEIGHT = 0.5  # a word that is often the broader one is a likelier parent
_CHANCE_WEIGHT = 0.45  # a word with many broader words of its own is in many pairs and paths by chance
_THRESHOLD_DRAWS = 5000  # fix the threshold to a few hundredths


def weigh_evidence(graph: CountedPairs, points: FloatArray, biases: FloatArray, settings: Settings) -> Calibration:
    """Return the score for these points and biases, which have a row for each node."""
    # Training never meets a node as a parent if no pair has it as one. Most parents are rare, so the median suits it.
    is_parent = graph.as_parent > 0
    parent_biases = np.where(is_parent, biases[:, 1], np.median(biases[is_parent, 1]))
    chance = _CHANCE_WEIGHT * np.log1p(graph.as_child)
    child_terms = _TRAINED_WEIGHT * biases[:, 0] - chance
    parent_terms = _TRAINED_WEIGHT * parent_biases - chance + _BREADTH_WEIGHT * np.log1p(graph.as_parent)
    evidence = Evidence(
        starts=graph.given.starts,
        targets=graph.given.targets,
        strengths=graph.strengths,
        # A path through a word that has very many pairs, such as "thing", says little.
        discounts=1 / (_FAINT_PATH * np.sqrt((1 + graph.as_child) * (1 + graph.as_parent))),
        # A point that has no key gets 0, and so counts as a usual node.
        child_terms=child_terms - np.median(child_terms),
        parent_terms=parent_terms - np.median(parent_terms),
        weights=np.array([_TRAINED_SLOPE * _TRAINED_WEIGHT, _STRENGTH_WEIGHT, _PATH_WEIGHT]),
    )
    coefficients = np.zeros(FEATURE_COUNT)
    coefficients[0] = -_threshold(graph, points, evidence, settings)
    return Calibration(coefficients, coefficients, directed=True, one_way=True, evidence=evidence)


def _threshold(graph: CountedPairs, points: FloatArray, evidence: Evidence, settings: Settings) -> float:
    """Return the logit that parts drawn pairs from negatives.

    Their own counts are left out. Otherwise no pair that was never seen could pass.
    """
    random = np.random.default_rng(settings.seed)
    children, parents, negatives = PairSampler(graph).draw(_THRESHOLD_DRAWS, 1, random).T
    children = np.concatenate([children, children])
    parents = np.concatenate([parents, negatives])
    uncounted = replace(evidence, weights=evidence.weights * [1, 0, 1])
    logits, _ = uncounted.logits(points[children], points[parents], settings.space, (children, parents))
    return float(brentq(lambda threshold: expit(logits - threshold).mean() - 0.5, logits.min() - 1, logits.max() + 1))
