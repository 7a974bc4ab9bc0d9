"""Predicts the log mass of PanTHERIA's mammals from their genus, by ridge regression on four kinds of features.

The vectors are trained on the taxonomy alone. A cell is the mean R² over five folds, of which each learns from the
given number of rows. Ridge's penalty is chosen within those rows.
"""

import numpy as np
import pandas as pd
from common import parser, print_header, print_row, verdict
from sklearn.base import TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from gensim_hyperbolic import PoincareModel, read_relations
from gensim_hyperbolic.sklearn import PoincareVectorizer

LEVELS = ["order", "family", "genus"]
TRAINING_ROWS = (200, 1000, None)
PENALTIES = np.logspace(-3, 3, 13)
MAX_SHORTFALL = 0.015  # of best matches beside one-hot features with ancestors, with all rows


def mean_r2(encoder: TransformerMixin, columns: list[str], mammals: pd.DataFrame, row_count: int | None) -> float:
    """Cross-validate an encoder of these columns. Each fold learns from `row_count` random rows, or from all."""
    features = make_column_transformer((encoder, columns))
    pipeline = make_pipeline(features, RidgeCV(PENALTIES))
    log_masses = np.log(mammals["grams"].to_numpy())
    random = np.random.default_rng(0)
    scores = []
    for train, test in KFold(5, shuffle=True, random_state=0).split(mammals):
        chosen = random.permutation(train)[:row_count]
        fitted = clone(pipeline).fit(mammals.iloc[chosen], log_masses[chosen])
        scores.append(fitted.score(mammals.iloc[test], log_masses[test]))
    return float(np.mean(scores))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--size", type=int, default=10, help="the dimensions of the vectors (default: 10)")
    arguments = options.parse_args()
    path = arguments.data / "pantheria_mass.csv"
    mammals = pd.read_csv(path)
    kv = PoincareModel(read_relations(path, levels=LEVELS), arguments.size).train().kv

    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encodings = {
        "One-hot": (one_hot, ["genus"]),
        "One-hot, with ancestors": (one_hot, LEVELS),
        "Centroid": (PoincareVectorizer(kv), ["genus"]),
        "Best match": (PoincareVectorizer(kv, pooling="best_match"), ["genus"]),
    }
    print_header(f"Features of {len(mammals):,} mammals", "Columns", "R² from 200 rows", "1,000", "All")
    r2_from_all_rows = {}
    for name, (encoder, columns) in encodings.items():
        width = clone(encoder).fit_transform(mammals[columns]).shape[1]
        scores = [mean_r2(encoder, columns, mammals, row_count) for row_count in TRAINING_ROWS]
        print_row(name, f"{width:,}", *(f"{score:.3f}" for score in scores))
        r2_from_all_rows[name] = scores[-1]

    shortfall = r2_from_all_rows["One-hot, with ancestors"] - r2_from_all_rows["Best match"]
    print(
        f"\nBest matches fall short by {shortfall:.3f}; at most {MAX_SHORTFALL}: {verdict(shortfall <= MAX_SHORTFALL)}"
    )


if __name__ == "__main__":
    main()
