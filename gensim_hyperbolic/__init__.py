"""Embed hierarchies in hyperbolic space, with a gensim-style API."""

from typing import TYPE_CHECKING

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
from .readers.annotations import Annotations, read_annotations
from .training.words.word_network import cooccurrence_relations
from .updating import Changes

if TYPE_CHECKING:
    from .placing import TextPlacer

__version__ = "0.3.0"
__all__ = [
    "Annotations",
    "BestMatchSimilarity",
    "Changes",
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
    "TextPlacer",
    "cooccurrence_relations",
    "geometry",
    "read_annotations",
    "read_relations",
    "sweep",
    "wordnet",
]


def __getattr__(name: str) -> type["TextPlacer"]:
    if name != "TextPlacer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .placing import TextPlacer  # late, as it needs scikit-learn

    return TextPlacer
