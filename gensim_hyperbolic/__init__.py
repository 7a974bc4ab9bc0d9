"""Embed hierarchies in hyperbolic space, with a gensim-style API."""

from . import geometry, wordnet
from .core.relations import Relations
from .evaluation import (
    DistortionEvaluation,
    LexicalEntailmentEvaluation,
    LinkPredictionEvaluation,
    ReconstructionEvaluation,
)
from .keyedvectors import BestMatchSimilarity, PoincareKeyedVectors, PoincareSimilarityIndex
from .models.poincare import PoincareModel
from .models.sweeps import sweep
from .models.word_models import HyperbolicWord2Vec, PoincareGloVe
from .readers import PoincareRelations, read_relations
from .training.words.word_network import cooccurrence_relations

__version__ = "0.1.0"
__all__ = [
    "BestMatchSimilarity",
    "DistortionEvaluation",
    "HyperbolicWord2Vec",
    "LexicalEntailmentEvaluation",
    "LinkPredictionEvaluation",
    "PoincareGloVe",
    "PoincareKeyedVectors",
    "PoincareModel",
    "PoincareRelations",
    "PoincareSimilarityIndex",
    "ReconstructionEvaluation",
    "Relations",
    "cooccurrence_relations",
    "geometry",
    "read_relations",
    "sweep",
    "wordnet",
]
