"""The command `words`."""

import argparse
import time

from ..models.poincare import PoincareModel
from ..models.word_models import HyperbolicWord2Vec, PoincareGloVe
from ..training.words.glove import H_FUNCTIONS
from ..training.words.word_network import cooccurrence_relations
from . import inputs
from .console import print_facts, progress_callbacks
from .outputs import STOPPING_HELP, check_output, saved_after
from .parsing import Commands, add_command, flag_of
from .train import add_workers_and_seed, print_training_time

_SIZE = 20
_EPOCHS = 5
_NETWORK_EPOCHS = 50
# A network of words is trained by the published method. The tuned one seeks to keep every edge,
# which no space can do for words.
_NETWORK_DEFAULTS: inputs.Options = {
    "directed": False,
    "method": "published",
    "alpha": 0.3,
    "negative": 20,
    "burn_in": 0,
}
# The options that not every --model takes.
_OPTIONS_BY_MODEL = {
    "word2vec": ("sample",),
    "glove": ("sample", "h", "max_pairs"),
    "relations": ("neighbours", "max_pairs"),
}


def register(commands: Commands) -> None:
    """Add `words`."""
    parser = add_command(commands, "words", _words, "train word vectors on a text file", STOPPING_HELP)
    parser.add_argument(
        "source",
        type=inputs.input_path,
        metavar="FILE",
        help="UTF-8 text, with a sentence on each line and white space between tokens",
    )
    inputs.add_output(parser, "MODEL", help="where to save the model")
    parser.add_argument(
        "--model",
        choices=_OPTIONS_BY_MODEL,
        default="word2vec",
        help="what to learn from: each word's window, counts of co-occurrence, "
        "or a network of each word's closest partners (default: word2vec)",
    )
    _add_training_options(parser)
    _add_counting_options(parser)


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--size",
        type=int,
        default=_SIZE,
        metavar="N",
        help=f"the number of dimensions (default: {_SIZE})",
    )
    parser.add_argument(
        "--epochs",
        type=int,
        metavar="N",
        help=f"the number of epochs (default: {_EPOCHS}, or {_NETWORK_EPOCHS} for relations)",
    )
    parser.add_argument(
        "--alpha",
        type=float,
        metavar="RATE",
        help="the learning rate (default: 0.03, or 1 for glove, 0.3 for relations)",
    )
    parser.add_argument(
        "--negative",
        type=int,
        metavar="N",
        help="the words drawn as noise for each pair (default: 5, or 1 for glove, 20 for relations)",
    )
    add_workers_and_seed(parser)
    parser.add_argument(
        "--h",
        choices=H_FUNCTIONS,
        help="for glove, the function of distance that fits the counts (default: square)",
    )


def _add_counting_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("counting words")
    group.add_argument("--window", type=int, metavar="N", help="the words of context on either side (default: 5)")
    group.add_argument("--min-count", type=int, metavar="N", help="leave out words that are rarer (default: 5)")
    group.add_argument(
        "--sample",
        type=float,
        metavar="SHARE",
        help="for word2vec and glove, thin out words with more than this share of the tokens (default: 1e-4)",
    )
    group.add_argument(
        "--max-pairs",
        type=int,
        metavar="N",
        help="for glove and relations, the most pairs of words to count at once (default: 20000000)",
    )
    group.add_argument(
        "--neighbours",
        type=int,
        metavar="N",
        help="for relations, the most partners that a word keeps (default: 30)",
    )


def _words(arguments: argparse.Namespace) -> None:
    _refuse_options_of_other_models(arguments)
    check_output(arguments.output, arguments.source)
    if arguments.model == "relations":
        _train_network(arguments)
    else:
        _train_word_model(arguments)


def _refuse_options_of_other_models(arguments: argparse.Namespace) -> None:
    allowed = _OPTIONS_BY_MODEL[arguments.model]
    for names in _OPTIONS_BY_MODEL.values():
        for name in inputs.given(arguments, *names):
            if name not in allowed:
                raise ValueError(f"{flag_of(name)} does not apply to --model {arguments.model}")


def _train_word_model(arguments: argparse.Namespace) -> None:
    started = time.perf_counter()
    epochs = _EPOCHS if arguments.epochs is None else arguments.epochs
    model_class = PoincareGloVe if arguments.model == "glove" else HyperbolicWord2Vec
    model = model_class(epochs=epochs, **_text_options(arguments), **_training_options(arguments))
    model.build_vocab(corpus_file=arguments.source)
    print_facts({"tokens": model.corpus_total_words, "words": len(model.kv)})

    with saved_after(model, arguments.output):
        model.train(
            corpus_file=arguments.source,
            total_words=model.corpus_total_words,
            callbacks=progress_callbacks(epochs),
        )
        print_training_time(epochs, started)


def _train_network(arguments: argparse.Namespace) -> None:
    started = time.perf_counter()
    epochs = _NETWORK_EPOCHS if arguments.epochs is None else arguments.epochs
    relations = cooccurrence_relations(corpus_file=arguments.source, **_text_options(arguments))
    options = _NETWORK_DEFAULTS | _training_options(arguments)
    model = PoincareModel(relations, **options)
    print_facts({"pairs": len(relations), "words": len(model.kv)})

    with saved_after(model, arguments.output):
        model.train(epochs, callbacks=progress_callbacks(epochs))
        print_training_time(epochs, started)


def _text_options(arguments: argparse.Namespace) -> inputs.Options:
    return inputs.given(arguments, "window", "min_count", *_OPTIONS_BY_MODEL[arguments.model])


def _training_options(arguments: argparse.Namespace) -> inputs.Options:
    options = inputs.given(arguments, "alpha", "negative", "workers", "seed")
    options["vector_size"] = arguments.size
    return options
