"""Scores for vectors. An evaluator takes relations and vectors, and never a model.

`reconstruction` and `link_prediction` rank ancestors, by the rule in `ranks`. `distortion` compares
distances with path lengths. `entailment` correlates the vectors with the HyperLex `ratings`.
"""

from .distortion import DistortionEvaluation
from .entailment import LexicalEntailmentEvaluation
from .link_prediction import LinkPredictionEvaluation
from .reconstruction import ReconstructionEvaluation

__all__ = [
    "DistortionEvaluation",
    "LexicalEntailmentEvaluation",
    "LinkPredictionEvaluation",
    "ReconstructionEvaluation",
]
