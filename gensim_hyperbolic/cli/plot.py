"""`plot`."""

import argparse
import os
import warnings
from typing import Any

from .. import plot
from ..core.extras import import_extra
from ..core.files import replacing
from ..core.spaces import BALL
from . import inputs
from .console import print_facts
from .outputs import check_output

_PICTURES, _PAGES = ("png", "svg", "pdf", "jpg", "jpeg"), ("html", "htm")
_DOTS_PER_INCH = 150
_QUICK_TSNE = range(20, 10_001)  # nodes
_PICTURE_OPTIONS = ("disk", "tsne", "true_scale", "highlight", "labels", "label_node", "random_labels")


def register(commands: Any) -> None:
    parser = commands.add_parser("plot", help="draw a saved model, or write a page to explore it")
    inputs.add_model_and_source(parser)
    parser.add_argument(
        "-o", "--output", type=inputs.output_path, required=True, metavar="FILE", help=".png, .svg, .pdf, .jpg or .html"
    )
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--disk", action="store_true", help="the disk, which is the default for a hierarchy")
    kind.add_argument("--tsne", action="store_true", help="a t-SNE map")
    parser.add_argument("--true-scale", action="store_true", help="the true disk, without rescaling the radius")
    parser.add_argument("--center", metavar="KEY", help="the key or label of the node to put in the middle")
    parser.add_argument("--highlight", metavar="KEY", action="append", help="colour this node's subtree; repeats")
    labels = parser.add_mutually_exclusive_group()
    labels.add_argument("--labels", type=int, metavar="N", help="label at most this many of the biggest subtrees")
    labels.add_argument("--label-node", metavar="KEY", action="append", help="label this node; repeats")
    parser.add_argument("--random-labels", type=int, metavar="N", help="label this many nodes at random")
    parser.add_argument("--seed", type=int, default=0, help="for t-SNE and random labels")
    parser.add_argument("--undirected", dest="directed", action="store_false", help="the pairs are a network's edges")
    inputs.add_reader_options(parser)
    parser.set_defaults(run=_plot)


def _plot(arguments: argparse.Namespace) -> None:
    format = os.path.splitext(arguments.output)[1][1:].lower()
    if format not in _PICTURES + _PAGES:
        raise ValueError(f"the output must end in .png, .svg, .pdf, .jpg or .html, which {arguments.output} does not")
    check_output(arguments.output, arguments.model, arguments.source)
    kv, model = inputs.load_saved(arguments.model)
    relations = inputs.read_source(arguments.source, arguments) if arguments.source else model and model.train_data
    options: dict[str, Any] = {"directed": arguments.directed and (model is None or model.directed)}
    if arguments.center is not None:
        options["center"] = kv.resolve(arguments.center)
    if format in _PAGES:
        _refuse(arguments, "a page", *_PICTURE_OPTIONS)
        title = os.path.splitext(os.path.basename(arguments.model))[0]
        plot.save_explorer(arguments.output, kv, relations, title=title, **options)
    else:
        _save(_draw(arguments, kv, relations, options), arguments.output, format)
    print_facts({"saved": arguments.output})


def _refuse(arguments: argparse.Namespace, what: str, *names: str) -> None:
    for name in names:
        if getattr(arguments, name) is not None and getattr(arguments, name) is not False:
            raise ValueError(f"--{name.replace('_', '-')} does not apply to {what}")


def _draw(arguments: argparse.Namespace, kv: Any, relations: Any, options: dict[str, Any]) -> Any:
    figure = import_extra("matplotlib.figure", "plot").Figure()  # without pyplot, which would look for a screen
    options = options | inputs.given(arguments, "labels", "random_labels", "seed")
    for name, texts in (("highlight", arguments.highlight), ("labels", arguments.label_node)):
        if texts:
            options[name] = [kv.resolve(text) for text in texts]
    wants_disk = arguments.disk or arguments.true_scale or arguments.center is not None
    if arguments.tsne or not (wants_disk or _suits_disk(kv, has_hierarchy=bool(relations) and options["directed"])):
        _refuse(arguments, "a t-SNE map", "center", "true_scale")
        plot.tsne(kv, relations, ax=figure, **options)
    else:
        plot.disk(kv, relations, rescale=not arguments.true_scale, ax=figure, **options)
    return figure


def _suits_disk(kv: Any, has_hierarchy: bool) -> bool:
    """Without a hierarchy to follow, a projection shows less than t-SNE does, if that is quick."""
    return kv.geometry == BALL.name and (has_hierarchy or kv.vector_size <= 2 or len(kv) not in _QUICK_TSNE)


def _save(figure: Any, path: str, format: str) -> None:
    text_as_text = import_extra("matplotlib", "plot").rc_context({"svg.fonttype": "none"})
    with text_as_text, warnings.catch_warnings(), replacing(path, "wb") as file:
        warnings.filterwarnings("ignore", "Glyph .* missing")  # said once already, for all characters
        figure.savefig(file, format=format, dpi=_DOTS_PER_INCH)
