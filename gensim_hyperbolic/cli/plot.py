"""The command `plot`."""

import argparse
import os
import warnings
from typing import TYPE_CHECKING

from .. import plot
from ..core.extras import import_extra
from ..core.files import replacing, shown_name
from ..core.kinds import Claim
from ..core.relations import Relations
from ..core.spaces import BALL
from ..keyedvectors import PoincareKeyedVectors
from ..keyedvectors.parts import decide_with_vectors
from . import colour_table, inputs
from .console import print_facts
from .outputs import check_output
from .parsing import Commands, add_command, flag_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PICTURE_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
_PAGE_FORMATS = ("html", "htm")
_PICTURE_OPTIONS = ("disk", "tsne", "true_scale", "highlight", "labels", "label_node", "random_labels")
_DISK_OPTIONS = ("center", "true_scale")
_FIGURE_INCHES = (15, 9.7)  # with room for a wide legend; the empty margins are not saved
_DOTS_PER_INCH = 150
_NODES_FOR_TSNE = range(20, 10_001)  # with fewer it shows nothing, and with more it is slow


def register(commands: Commands) -> None:
    """Add `plot`."""
    parser = add_command(
        commands,
        "plot",
        _plot,
        "draw a saved model, or write a page to explore it",
        "The picture is the disk by default. It is a t-SNE map for Euclidean vectors, and for 20 to 10,000 nodes "
        "in more than two dimensions with no hierarchy. A KEY may also be a label.",
    )
    inputs.add_model(parser)
    inputs.add_source(parser, "the relations whose nodes to draw", optional=True)
    inputs.add_output(parser, "FILE", help="a picture ending in .png, .svg, .pdf or .jpg, or a page ending in .html")

    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--disk", action="store_true", help="draw the disk")
    kind.add_argument("--tsne", action="store_true", help="draw a t-SNE map")
    parser.add_argument("--true-scale", action="store_true", help="draw the true disk, without stretching its radius")
    parser.add_argument(
        "--center",
        metavar="KEY",
        help="the node to put in the middle (default: the origin, or the root for a page)",
    )
    parser.add_argument(
        "--highlight",
        metavar="KEY",
        action="append",
        help="colour this node's subtree; may be given up to 12 times",
    )

    labels = parser.add_mutually_exclusive_group()
    labels.add_argument(
        "--labels",
        type=int,
        metavar="N",
        help="label at most this many of the biggest subtrees (default: 60, or 50 for t-SNE, or 0 with random labels)",
    )
    labels.add_argument("--label-node", metavar="KEY", action="append", help="label this node; may be repeated")
    parser.add_argument("--random-labels", type=int, metavar="N", help="label this many nodes at random (default: 0)")
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="the seed for t-SNE and random labels (default: 0)",
    )
    inputs.add_direction_flags(parser)
    colour_table.add_arguments(parser)


def _plot(arguments: argparse.Namespace) -> None:
    format = os.path.splitext(arguments.output)[1].removeprefix(".").lower()
    if format not in _PICTURE_FORMATS + _PAGE_FORMATS:
        name = shown_name(arguments.output)
        raise ValueError(f"the output must end in .png, .svg, .pdf, .jpg or .html, which {name} does not")
    check_output(arguments.output, arguments.model, arguments.source, arguments.color)

    kv, model = inputs.load_vectors_and_model(arguments.model)
    relations = None
    if arguments.source:
        relations = inputs.read_for_model(arguments.source, arguments, model)
    elif model is not None:
        relations = model.train_data
        if relations is not None and model.training_graph().is_noisy:
            relations = model.hierarchy.relations()
    if relations is not None:
        relations = decide_with_vectors(relations, arguments.directed, kv).relations

    options: inputs.Options = {}
    if arguments.center is not None:
        options["center"] = kv.resolve(arguments.center)
    facts = {}
    colours = colour_table.read_colours(arguments, kv)
    if colours is not None:
        options["color"] = colours
        facts = {"coloured by": colours.name or "the values", "keys from": colours.key_heading}

    if format in _PAGE_FORMATS:
        _refuse_flags(arguments, _PICTURE_OPTIONS, "a page")
        title = os.path.splitext(os.path.basename(shown_name(arguments.model)))[0]
        plot.save_explorer(arguments.output, kv, relations, title=title, **options)
    else:
        figure = _draw(arguments, kv, relations, options)
        _save_figure(figure, arguments.output, format)
    print_facts({**facts, "saved": shown_name(arguments.output)})


def _is_given(arguments: argparse.Namespace, name: str) -> bool:
    value = getattr(arguments, name)
    return value is not None and value is not False  # 0 counts as given


def _refuse_flags(arguments: argparse.Namespace, names: tuple[str, ...], kind_of_output: str) -> None:
    for name in names:
        if _is_given(arguments, name):
            raise ValueError(f"{flag_of(name)} does not apply to {kind_of_output}")


def _draw(
    arguments: argparse.Namespace,
    kv: PoincareKeyedVectors,
    relations: Relations | None,
    options: inputs.Options,
) -> "Figure":
    figure = import_extra("matplotlib.figure", "plot").Figure(_FIGURE_INCHES)  # pyplot would look for a screen
    options = options | inputs.given(arguments, "labels", "random_labels", "seed")
    if arguments.highlight:
        options["highlight"] = [kv.resolve(name) for name in arguments.highlight]
    if arguments.label_node:
        options["labels"] = [kv.resolve(name) for name in arguments.label_node]

    has_hierarchy = relations is not None and relations.claim is Claim.HIERARCHY
    if _wants_disk(arguments, kv, has_hierarchy):
        plot.disk(kv, relations, rescale=not arguments.true_scale, ax=figure, **options)
    else:
        _refuse_flags(arguments, _DISK_OPTIONS, "a t-SNE map")
        plot.tsne(kv, relations, ax=figure, **options)
    return figure


def _wants_disk(arguments: argparse.Namespace, kv: PoincareKeyedVectors, has_hierarchy: bool) -> bool:
    """Choose between the disk and t-SNE: by the flags, or else by what suits the vectors."""
    if arguments.tsne:
        return False
    if arguments.disk or any(_is_given(arguments, name) for name in _DISK_OPTIONS):
        return True
    if kv.geometry != BALL.name:
        return False
    # Without a hierarchy to follow, a projection on the disk shows less than t-SNE does.
    return has_hierarchy or kv.vector_size <= 2 or len(kv) not in _NODES_FOR_TSNE


def _save_figure(figure: "Figure", path: str, format: str) -> None:
    matplotlib = import_extra("matplotlib", "plot")
    keep_text_as_text = {"svg.fonttype": "none"}
    with matplotlib.rc_context(keep_text_as_text), warnings.catch_warnings(), replacing(path, "wb") as file:
        warnings.filterwarnings("ignore", "Glyph .* missing")  # drawing gave one warning for them all
        figure.savefig(file, format=format, dpi=_DOTS_PER_INCH, bbox_inches="tight")
