"""Classifies WordNet's nouns into their lexicographer files from a few labelled examples of each.

Hyperbolic and Euclidean vectors of one size are trained on the same pairs, which hold no class labels.
"""

import warnings

import numpy as np
from common import parser, print_header, print_row
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gensim_hyperbolic import PoincareModel, wordnet
from gensim_hyperbolic.core.aliases import BoolArray, FloatArray, IntArray
from gensim_hyperbolic.sklearn import PoincareVectorizer

EXAMPLES_PER_CLASS = (1, 5, 20)
DRAWS = 5
CLASSIFIERS = {
    "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(C=10, max_iter=1000)),
    "nearest neighbour": KNeighborsClassifier(1),
}


def draw_examples(classes: IntArray, count: int, seed: int) -> BoolArray:
    """Return a mask of `count` random members of each class."""
    random = np.random.default_rng(seed)
    is_example = np.zeros(len(classes), bool)
    for label in np.unique(classes):
        members = np.flatnonzero(classes == label)
        is_example[random.choice(members, count, replace=False)] = True
    return is_example


def score(classifier: BaseEstimator, features: FloatArray, classes: IntArray, count: int) -> str:
    """Learn from `count` examples of each class, and return the mean accuracy and macro F1 on the other nouns."""
    accuracies = []
    f1_scores = []
    for seed in range(DRAWS):
        is_example = draw_examples(classes, count, seed)
        fitted = clone(classifier).fit(features[is_example], classes[is_example])
        predicted = fitted.predict(features[~is_example])
        expected = classes[~is_example]
        accuracies.append(np.mean(predicted == expected))
        f1_scores.append(f1_score(expected, predicted, average="macro"))
    return f"{np.mean(accuracies):.2f} / {np.mean(f1_scores):.2f}"


def main() -> None:
    warnings.filterwarnings("ignore", "The number of unique classes")  # one example of each is meant
    options = parser(__doc__)
    options.add_argument("--sizes", type=int, nargs="+", default=[2, 5, 10])
    arguments = options.parse_args()
    relations = wordnet.relations()
    lexnames = wordnet.lexnames()
    names, classes = np.unique([lexnames[noun] for noun in relations.nodes], return_inverse=True)
    print(f"{len(classes):,} nouns in {len(names)} classes; the largest holds {np.bincount(classes).max():,}")

    titles = [f"{count} of each: accuracy / F1" for count in EXAMPLES_PER_CLASS]
    print_header("Dimensions", "Vectors", "Classifier", *titles)
    for size in arguments.sizes:
        for geometry in ("poincare", "euclidean"):
            model = PoincareModel(relations, size, geometry=geometry).train()
            features = PoincareVectorizer(model.kv).transform(relations.nodes)
            for name, classifier in CLASSIFIERS.items():
                cells = [score(classifier, features, classes, count) for count in EXAMPLES_PER_CLASS]
                print_row(size, geometry, name, *cells)


if __name__ == "__main__":
    main()
