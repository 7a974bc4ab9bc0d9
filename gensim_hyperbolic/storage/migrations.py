"""The fields that are saved, and how those of earlier formats become them."""

import sys
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ..core.aliases import FloatArray, IntArray
from ..core.relations import Relations
from . import framing

Fields = dict[str, Any]  # pickled values, by name

_FORMER_MODULES = ("relations", "training.settings", "models.word2vec", "models.glove", "models.changes")
# With these, gensim's `load` looks for side files. They stay on an object that was once loaded from some.
_SIDE_FILE_NOTES = ("__numpys", "__scipys", "__ignoreds", "__recursive_saveloads")


def _register_saved_module_names() -> None:
    """Let pickle import the modules that saved files name, though they no longer exist."""
    sys.modules[framing.RESTORING_MODULE] = framing

    # Format 1, like any plain pickle, names each class by its module of that day. One stand-in serves for them all.
    stand_in = ModuleType("former module")
    vars(stand_in)["__getattr__"] = framing.public_class
    vars(stand_in)["Progress"] = SimpleNamespace  # the class is gone, and only its fields are read
    for name in _FORMER_MODULES:
        sys.modules[f"gensim_hyperbolic.{name}"] = stand_in


_register_saved_module_names()


def pack(attributes: Fields, **fields: object) -> Fields:
    """Return the state for `__getstate__`.

    Args:
        attributes: The object's public attributes, and any that its user set.
        fields: The rest of the object, as plain data under names that no release changes.
    """
    kept = {name: value for name, value in attributes.items() if name not in _SIDE_FILE_NOTES}
    return kept | {"_format": (framing.FORMAT_VERSION, fields)}


def unpack(saved: Fields) -> tuple[Fields, Fields]:
    """Return the attributes and the fields that `pack` would now be given, from a state of any format."""
    attributes = dict(saved)
    if "_format" in attributes:
        version, fields = attributes.pop("_format")
        framing.check_version(version, "this pickle")
    elif "_geometry" in attributes:
        fields = _pop_format_1_vectors(attributes)
    elif "_losses" in attributes:
        fields = _pop_format_1_word_model(attributes)
    else:
        fields = _pop_format_1_graph_model(attributes)
    return attributes, fields


# Format 1 saved all of an object's attributes as they were. Each function below takes the private
# ones out, and returns them as fields.


def _pop_format_1_vectors(attributes: Fields) -> Fields:
    calibration = attributes.pop("_calibration", None)
    return {
        "geometry": attributes.pop("_geometry"),
        "calibration": None if calibration is None else vars(calibration),
    }


def _pop_format_1_word_model(attributes: Fields) -> Fields:
    losses = attributes.pop("_losses")
    return {"kv": attributes.pop("kv"), "links": None, "epochs": len(losses), "losses": losses}


def _pop_format_1_graph_model(attributes: Fields) -> Fields:
    kv = attributes.pop("kv")
    links = attributes.pop("train_data")
    progress = attributes.pop("_progress")
    frozen_count = attributes.pop("_frozen")
    fields = {
        "kv": kv,
        "links": None,
        "epochs": progress.epochs,
        "passes": progress.passes,
        "burnt_in": progress.burnt_in,
        "losses": progress.losses,
    }
    if not isinstance(links, Relations):  # the model was saved without its pairs
        return fields

    node_count = len(links.nodes)
    fields["links"] = {"nodes": links.nodes, "pairs": links.pairs, "weights": links.weights}
    fields["frozen"] = np.arange(node_count) < frozen_count
    if hasattr(kv, "labels"):  # both the pairs and the vectors held labels
        kv.labels = links.labels | kv.labels
    if progress.moments is not None:
        fields["optimiser"] = _padded_optimiser(progress.moments, progress.memory, node_count)
    return fields


def _padded_optimiser(moments: FloatArray, hard_negatives: IntArray, node_count: int) -> Fields:
    """Add rows for the nodes that came after the last training, which had none."""
    new_nodes = np.arange(len(moments), node_count, dtype=np.int32)
    # A node's own number marks an empty place among its hard negatives.
    new_rows = np.repeat(new_nodes[:, None], hard_negatives.shape[1], axis=1)
    return {
        "moments": np.pad(moments, ((0, len(new_nodes)), (0, 0))),
        "hard_negatives": np.concatenate([hard_negatives, new_rows]),
    }
