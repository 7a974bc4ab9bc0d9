"""Embed hierarchies in hyperbolic space, with a gensim-style API."""

from . import geometry, wordnet
from .evaluation import LexicalEntailmentEvaluation, LinkPredictionEvaluation, ReconstructionEvaluation
from .keyedvectors import PoincareKeyedVectors, PoincareSimilarityIndex
from .models.poincare import PoincareModel
from .readers import PoincareRelations, read_relations
from .sweeps import sweep

__version__ = "0.1.0"
__all__ = [
    "LexicalEntailmentEvaluation",
    "LinkPredictionEvaluation",
    "PoincareKeyedVectors",
    "PoincareModel",
    "PoincareRelations",
    "PoincareSimilarityIndex",
    "ReconstructionEvaluation",
    "geometry",
    "read_relations",
    "sweep",
    "wordnet",
]
