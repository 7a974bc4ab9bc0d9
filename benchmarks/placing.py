"""`TextPlacer` on names that it has not seen: held-out leaves, and the terms that real releases added.

Needs the extras `encoder`, `obo`, `rdf` and `workbook`. With no PART it runs them all.
"""

import csv
import random
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import ontologies
from common import parser, peak_megabytes, print_header, print_row, timed, verdict
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from gensim_hyperbolic import PoincareModel, Relations, TextPlacer, geometry, read_relations, wordnet
from gensim_hyperbolic.placing.catalogue import Catalogue
from gensim_hyperbolic.placing.evidence import Candidates, Evidence, Queries
from gensim_hyperbolic.placing.pretrained import PretrainedEncoder

ENCODER = "Xenova/all-MiniLM-L6-v2"
DRAWS = (1801, 1802, 1803)  # no feature or setting is chosen on these
BANDS = (0, 0.3, 0.5, 0.7, 0.9, 1)
GOOGLE = "taxonomy-with-ids.en-US.txt"
OTHERS = {
    "Sequence Ontology": ("so.obo", {}),
    "PhySH": ("physh_skos_compat.ttl", {}),
    "SemEval food": ("gold_food.taxo", {}),
    "NAICS": ("naics_2022.xlsx", {"code": 1}),
    "AudioSet": ("audioset_ontology.json", {}),
    "IAB content": ("iab_content_3.1.tsv", {}),
}


class Task(NamedTuple):
    """A model that has seen nothing of some names, and their true parents."""

    model: PoincareModel
    names: list[str]
    definitions: list[str | None]
    parents: list[set]


def name_in(relations: Relations, key: Any) -> str:
    return relations.labels.get(key, key)


def task_of(known: Relations, whole: Relations, parents: dict[Any, list]) -> Task:
    names, definitions = [name_in(whole, key) for key in parents], list(map(whole.definitions.get, parents))
    return Task(PoincareModel(known, size=10).train(), names, definitions, list(map(set, parents.values())))


def without_leaves(whole: Relations, draw: int) -> Task:
    """A fifth of the leaves are removed."""
    tree = PoincareModel(whole, size=2).hierarchy
    leaves = sorted(key for key in tree.leaves() if tree.parents(key))
    hidden = {key: tree.parents(key) for key in random.Random(draw).sample(leaves, len(leaves) // 5)}
    known = read_relations([pair for pair in whole if pair[0] not in hidden])
    for field in ("labels", "synonyms", "definitions"):
        setattr(known, field, {key: texts[key] for key in known.nodes if key in (texts := getattr(whole, field))})
    return task_of(known, whole, hidden)


def next_release(old: Relations, new: Relations) -> Task:
    """Each added term that has a parent in the old release."""
    known, tree = set(old.nodes), PoincareModel(new, size=2).hierarchy
    added = {key: [one for one in tree.parents(key) if one in known] for key in new.nodes if key not in known}
    return task_of(old, new, {key: parents for key, parents in added.items() if parents})


def semeval(data: Path) -> Task:
    with open(data / "semeval_environment.tsv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    train, test = ([row for row in rows if row["part"] == part] for part in ("train", "test"))
    known = read_relations([(row["child"], row["parent"]) for row in train if row["parent"]])
    known.definitions = {row["child"]: row["definition"] for row in train}
    names, definitions = ([row[column] for row in test] for column in ("child", "definition"))
    return Task(PoincareModel(known, size=10).train(), names, definitions, [{row["parent"]} for row in test])


def remembering(encoder: Callable[[list[str]], np.ndarray]) -> Callable[[list[str]], np.ndarray]:
    """The draws share most of their texts."""
    rows: dict[str, np.ndarray] = {}

    def encode(texts: list[str]) -> np.ndarray:
        if new := [text for text in texts if text not in rows]:
            rows.update(zip(new, encoder(new), strict=True))
        return np.array([rows[text] for text in texts])

    return encode


def outcomes(task: Task, encoder: Any, kind: type[TextPlacer] = TextPlacer) -> tuple[np.ndarray, np.ndarray]:
    """Which of each name's five answers are right, and the probability of its first."""
    answers = kind(task.model, encoder=encoder).place_batch(task.names, task.definitions, progress=False)
    is_right = np.array([[key in true for key, _ in some] for some, true in zip(answers, task.parents, strict=True)])
    return is_right, np.array([some[0][1] for some in answers])


def scores(task: Task, encoder: Any, kind: type[TextPlacer] = TextPlacer) -> np.ndarray:
    """Accuracy, that of the first five, mean confidence, and the accuracy of the surest quarter."""
    is_right, confidence = outcomes(task, encoder, kind)
    surest = np.argsort(-confidence)[: len(confidence) // 4]
    return np.array([is_right[:, 0].mean(), is_right.any(axis=1).mean(), confidence.mean(), is_right[surest, 0].mean()])


def print_scores(title: str, tasks: list[Task], encoder: Any, targets: Iterable[float | None] = (None, None)) -> None:
    for kind, one, target in zip(("none", "MiniLM"), (None, encoder), targets, strict=True):
        found = np.mean([scores(task, one) for task in tasks], axis=0)
        judged = "" if target is None else f"{target}: {verdict(found[0] >= target)}"
        print_row(title, len(tasks[0].names), kind, *(f"{score:.3f}" for score in found), judged)


def print_scores_header() -> None:
    print_header("Hierarchy", "Names", "Encoder", "First", "In five", "Confidence", "Surest quarter", "Target")


def draws_of(path: Path, draws: Iterable[int], **options: Any) -> list[Task]:
    whole = read_relations(path, **options)
    return [without_leaves(whole, draw) for draw in draws]


def measure_targets(arguments: Any, encoder: Any) -> None:
    print_scores_header()
    print_scores("Google", draws_of(arguments.data / GOOGLE, arguments.draws), encoder, (0.38, 0.48))
    print_scores("PATO", draws_of(arguments.data / "pato.obo", arguments.draws), encoder, (0.74, 0.77))
    print_scores("SemEval environment", [semeval(arguments.data)], encoder, (0.38, 0.52))


def measure_calibration(arguments: Any, encoder: Any) -> None:
    """The share of first answers in each range of probability, and how many of those are right."""
    print_header("Hierarchy", "Encoder", *(f"{low} to {high}" for low, high in pairwise(BANDS)))
    for title, name in {"Google": GOOGLE, "PATO": "pato.obo"}.items():
        tasks = draws_of(arguments.data / name, arguments.draws)
        for kind, one in {"none": None, "MiniLM": encoder}.items():
            is_right, confidence = map(np.concatenate, zip(*(outcomes(task, one) for task in tasks), strict=True))
            bands = np.digitize(confidence, BANDS[1:-1]) == np.arange(len(BANDS) - 1)[:, None]
            print_row(title, kind, *(f"{is_right[band, 0].mean():.2f} ({band.mean():.0%})" for band in bands))


def measure_others(arguments: Any, encoder: Any) -> None:
    print_scores_header()
    for title, (name, options) in OTHERS.items():
        print_scores(title, draws_of(arguments.data / name, arguments.draws, **options), encoder)


def measure_releases(arguments: Any, encoder: Any) -> None:
    if arguments.ontologies is None:
        print("\nThe real releases need --ontologies.")
        return
    files = {name: arguments.ontologies / path for name, path in ontologies.FILES.items()}
    print_scores_header()
    for title, paths in {
        "SO, 2012 to today": (files["SO 2012"], arguments.data / "so.obo"),
        "HPO, 2023 to 2025": (files["HPO 2023"], files["HPO"]),
    }.items():
        print_scores(title, [next_release(*map(read_relations, paths))], encoder)


class PointEvidence(Evidence):
    """More features: votes spread by relatedness, and how near a map from text to the ball lands to the candidate."""

    def __init__(self, catalogue: Catalogue, encoded: dict[str, np.ndarray], kv: Any) -> None:
        super().__init__(catalogue, encoded)
        self.kv, self.points = kv, kv[catalogue.keys]
        texts, tangents = encoded["names"][: len(self.points)], geometry.log0(self.points)
        self.map = Ridge(10).fit(texts, tangents)
        self.unseen = cross_val_predict(Ridge(10), texts, tangents, cv=KFold(10, shuffle=True, random_state=0))

    def candidates(self, queries: Queries) -> Iterator[Candidates]:
        tangents = self.map.predict(queries.encoded_names) if queries.leaves is None else self.unseen[queries.leaves]
        landed = iter(geometry.exp0(tangents.astype(float)))
        for found in super().candidates(queries):
            votes = softmax(14 * np.take_along_axis(found.promise, found.nodes, axis=1), axis=1)
            more = list(map(self.describe, self.points[found.nodes], votes, landed))
            yield found._replace(features=np.concatenate([found.features, more], axis=2, dtype=np.float32))

    def describe(self, points: np.ndarray, votes: np.ndarray, landed: np.ndarray) -> np.ndarray:
        related = self.kv.relatedness_matrix([*points, landed], list(points))
        spread = votes @ related[:-1], votes @ related[:-1] ** 4
        return np.column_stack([*spread, related[-1], geometry.distance(landed, points), geometry.radius(points)])


class PointPlacer(TextPlacer):
    @cached_property
    def _evidence(self) -> Evidence:
        return PointEvidence(self._catalogue, self._encoded, self.model.kv)


def by_points_alone(task: Task, encoder: Any) -> float:
    """The accuracy of the node nearest to where a name lands, by a map from known names to their parents' points."""
    kv, pairs = task.model.kv, task.model.train_data
    texts = encoder([name_in(pairs, child) for child, _ in pairs])
    fitted = Ridge(10).fit(texts, geometry.log0(kv[[parent for _, parent in pairs]]))
    nearest = kv.most_similar_batch(list(geometry.exp0(fitted.predict(encoder(task.names)).astype(float))), topn=1)
    return np.mean([some[0][0] in true for some, true in zip(nearest, task.parents, strict=True)])


def measure_points(arguments: Any, encoder: Any) -> None:
    print_header("With MiniLM", "The placer", "With the points too", "The points alone")
    for title, name in {"Google": GOOGLE, "PATO": "pato.obo"}.items():
        found = [
            (scores(task, encoder)[0], scores(task, encoder, PointPlacer)[0], by_points_alone(task, encoder))
            for task in draws_of(arguments.data / name, arguments.draws)
        ]
        print_row(title, *(f"{score:.3f}" for score in np.mean(found, axis=0)))


def measure_time(arguments: Any, _: Any) -> None:
    model, encoder = PoincareModel(read_relations(arguments.data / GOOGLE), size=10).train(), PretrainedEncoder(ENCODER)
    labels = list(model.kv.labels.values())
    encoding = timed(lambda: encoder(labels), 3)[1]
    placer, fitting = timed(lambda: TextPlacer(model, encoder=encoder), 3)
    print_header("Google's taxonomy", "Seconds", "Target")
    print_row("Encoding the labels", f"{encoding:.2f}", "")
    ratio = f"{fitting / encoding:.2f} of encoding, at most 2: {verdict(fitting <= 2 * encoding)}"
    print_row("Fitting with MiniLM", f"{fitting:.2f}", ratio)
    print_row("Fitting with no encoder", f"{timed(lambda: TextPlacer(model), 3)[1]:.2f}", "")
    print_row("Placing 1,000 names with MiniLM", f"{timed(lambda: placer.place_batch(labels[:1000]), 3)[1]:.2f}", "")


def place_among_nouns(encoder: str | None) -> None:
    TextPlacer(PoincareModel(wordnet.relations(), size=10).train(), encoder=encoder).place("wireless earbuds")


def measure_memory(*_: Any) -> None:
    print_header("The nouns, trained and fitted", "Peak MB", "Under 2,000")
    for encoder in (None, ENCODER):
        peak = peak_megabytes(f"import placing; placing.place_among_nouns({encoder!r})")
        print_row(encoder or "No encoder", f"{peak:.0f}", verdict(peak < 2000))


PARTS = {
    "targets": measure_targets,
    "calibration": measure_calibration,
    "others": measure_others,
    "releases": measure_releases,
    "points": measure_points,
    "time": measure_time,
    "memory": measure_memory,
}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    options.add_argument("--ontologies", type=Path, help="the FOLDER that ontologies.py describes")
    options.add_argument("--draws", type=int, nargs="+", default=DRAWS, help="other seeds, to choose features on")
    arguments, encoder = options.parse_args(), remembering(PretrainedEncoder(ENCODER))
    warnings.filterwarnings("ignore", "the hierarchy already has|definitions are ignored")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments, encoder)


if __name__ == "__main__":
    main()
