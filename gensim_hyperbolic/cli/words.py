"""`words`."""

import argparse
import sys
import time
from typing import Any

from ..models.poincare import PoincareModel
from ..models.word_models import HyperbolicWord2Vec, PoincareGloVe
from ..training.words.adagrad import H_FUNCTIONS
from ..training.words.word_network import cooccurrence_relations
from . import inputs
from .console import ProgressBar, print_facts
from .outputs import check_output, saved_after

_SIZE, _EPOCHS, _RELATIONS_EPOCHS = 20, 5, 50
# The tuned method seeks to keep every edge, which no space can do for words.
_FOR_RELATIONS: dict[str, Any] = {"directed": False, "method": "published", "alpha": 0.3, "negative": 20, "burn_in": 0}
_COUNTING = ("window", "min_count")
_TRAINING = ("alpha", "negative", "workers", "seed")
_OWN_OPTIONS = {
    "word2vec": ("sample",),
    "glove": ("sample", "h", "max_pairs"),
    "relations": ("neighbours", "max_pairs"),
}


def register(commands: Any) -> None:
    parser = commands.add_parser("words", help="train word vectors on a text file")
    parser.add_argument(
        "source", type=inputs.input_path, metavar="FILE", help="UTF-8, a sentence on each line, spaces between tokens"
    )
    parser.add_argument(
        "-o", "--output", type=inputs.output_path, metavar="MODEL", required=True, help="where to save the model"
    )
    parser.add_argument("--model", choices=_OWN_OPTIONS, default="word2vec", help="(default: word2vec)")
    parser.add_argument("--size", type=int, default=_SIZE, help=f"dimensions (default: {_SIZE})")
    parser.add_argument("--epochs", type=int, help=f"(default: {_EPOCHS}, or {_RELATIONS_EPOCHS} for relations)")
    parser.add_argument("--window", type=int, help="context words on either side (default: 5)")
    parser.add_argument("--min-count", type=int, metavar="N", help="leave out rarer words (default: 5)")
    parser.add_argument("--alpha", type=float, help="the learning rate")
    parser.add_argument("--negative", type=int, help="words drawn as noise")
    parser.add_argument("--workers", type=int, help="threads (default: 1, which is repeatable)")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--sample", type=float, help="word2vec, glove: thin out words above this share (default: 1e-4)")
    parser.add_argument("--h", choices=H_FUNCTIONS, help="glove: the function of distance (default: square)")
    parser.add_argument("--max-pairs", type=int, metavar="N", help="glove, relations: the most pairs counted at once")
    parser.add_argument("--neighbours", type=int, metavar="N", help="relations: partners kept for each word")
    parser.set_defaults(run=_words)


def _words(arguments: argparse.Namespace) -> None:
    own, source, epochs = _OWN_OPTIONS[arguments.model], arguments.source, arguments.epochs
    if epochs is None:
        epochs = _RELATIONS_EPOCHS if arguments.model == "relations" else _EPOCHS
    for name in inputs.given(arguments, *(name for names in _OWN_OPTIONS.values() for name in names)):
        if name not in own:
            raise ValueError(f"--{name.replace('_', '-')} does not apply to --model {arguments.model}")
    check_output(arguments.output, source)
    counting, started = inputs.given(arguments, *_COUNTING, *own), time.perf_counter()
    training = inputs.given(arguments, *_TRAINING) | {"vector_size": arguments.size}
    training["callbacks"] = [ProgressBar(epochs)] if sys.stderr.isatty() else []
    if arguments.model == "relations":
        relations = cooccurrence_relations(corpus_file=source, **counting)
        model: Any = PoincareModel(relations, **_FOR_RELATIONS | training)
        facts, corpus = {"pairs": len(relations)}, {}
    else:
        kind = PoincareGloVe if arguments.model == "glove" else HyperbolicWord2Vec
        model = kind(epochs=epochs, **counting, **training)
        model.build_vocab(corpus_file=source)
        facts = {"tokens": model.corpus_total_words}
        corpus = {"corpus_file": source, "total_words": model.corpus_total_words}
    print_facts(facts | {"words": len(model.kv)})
    with saved_after(model, arguments.output):
        model.train(epochs=epochs, **corpus)
        print_facts({"trained": f"{epochs} epochs in {time.perf_counter() - started:.1f} s"})
