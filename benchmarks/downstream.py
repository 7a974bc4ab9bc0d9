"""Classifies WordNet's nouns into their lexicographer files from a few labelled examples of each.

Hyperbolic and Euclidean vectors of one size are trained on the same pairs, which hold no class labels.
"""

import warnings

import numpy as np
from common import parser, print_header, print_row
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gensim_hyperbolic import PoincareModel, wordnet
from gensim_hyperbolic.sklearn import PoincareVectorizer

EXAMPLES = (1, 5, 20)  # of each class
DRAWS = 5
CLASSIFIERS = {
    "logistic regression": lambda: make_pipeline(StandardScaler(), LogisticRegression(C=10, max_iter=1000)),
    "nearest neighbour": lambda: KNeighborsClassifier(1),
}


def labelled(classes: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A mask of `count` random members of each class."""
    random, mask = np.random.default_rng(seed), np.zeros(len(classes), bool)
    for label in np.unique(classes):
        mask[random.choice(np.flatnonzero(classes == label), count, replace=False)] = True
    return mask


def score(features: np.ndarray, classes: np.ndarray, classifier: str, count: int) -> str:
    """Accuracy and macro F1 on all the other nouns, as means over the draws."""
    scores = []
    for seed in range(DRAWS):
        known = labelled(classes, count, seed)
        predicted = CLASSIFIERS[classifier]().fit(features[known], classes[known]).predict(features[~known])
        scores.append((np.mean(predicted == classes[~known]), f1_score(classes[~known], predicted, average="macro")))
    return "{:.2f} / {:.2f}".format(*np.mean(scores, axis=0))


def main() -> None:
    warnings.filterwarnings("ignore", "The number of unique classes")  # one example of each is meant
    options = parser(__doc__)
    options.add_argument("--sizes", type=int, nargs="+", default=[2, 5, 10])
    relations, lexnames = wordnet.relations(), wordnet.lexnames()
    names, classes = np.unique([lexnames[noun] for noun in relations.nodes], return_inverse=True)
    sizes = options.parse_args().sizes
    print(f"{len(classes):,} nouns in {len(names)} classes; the largest holds {np.bincount(classes).max():,}")
    print_header("Dimensions", "Vectors", "Classifier", *(f"{count} of each: accuracy / F1" for count in EXAMPLES))
    for size in sizes:
        for geometry in ("poincare", "euclidean"):
            model = PoincareModel(relations, size, geometry=geometry).train()
            features = PoincareVectorizer(model.kv).transform(relations.nodes)
            for classifier in CLASSIFIERS:
                print_row(size, geometry, classifier, *(score(features, classes, classifier, n) for n in EXAMPLES))


if __name__ == "__main__":
    main()
