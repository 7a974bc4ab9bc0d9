"""Scores for vectors. Evaluators take relations or paths, and vectors; never a model.

`ranks` holds the rule that `reconstruction` and `link_prediction` share. `distortion` scores path lengths, and
`entailment` HyperLex.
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
