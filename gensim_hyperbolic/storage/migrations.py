"""The fields that are saved, and how those of earlier formats become them."""

import sys
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ..core.relations import Relations
from . import framing

# Pickles import modules by name. Format 1 pickled each object's attributes, and so names the modules of its day.
_FORMER = ModuleType("format 1")
vars(_FORMER).update(Progress=SimpleNamespace, __getattr__=framing.public_class)
for _name in ("relations", "training.settings", "models.word2vec", "models.glove"):
    sys.modules[f"gensim_hyperbolic.{_name}"] = _FORMER
sys.modules[framing.RESTORING_MODULE] = framing


def pack(attributes: dict[str, Any], **fields: Any) -> dict[str, Any]:
    """For `__getstate__`: public and users' attributes under their own names, and the rest as named fields."""
    return attributes | {"_format": (framing.FORMAT_VERSION, fields)}


def unpack(saved: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What `pack` would now be given, from the state of any format."""
    attributes = dict(saved)
    version, fields = attributes.pop("_format", None) or (1, _take_format_1(attributes))
    framing.check_version(version, "this pickle")
    return attributes, fields


def _take_format_1(attributes: dict[str, Any]) -> dict[str, Any]:
    if "_geometry" in attributes:
        calibration = attributes.pop("_calibration", None)
        return {"geometry": attributes.pop("_geometry"), "calibration": calibration and vars(calibration)}
    fields: dict[str, Any] = {"kv": attributes.pop("kv"), "links": None}
    if "_losses" in attributes:
        return fields | {"epochs": len(attributes["_losses"]), "losses": attributes.pop("_losses")}
    links, progress, frozen = attributes.pop("train_data"), vars(attributes.pop("_progress")), attributes.pop("_frozen")
    fields |= {name: progress[name] for name in ("epochs", "passes", "burnt_in", "losses")}
    if isinstance(links, Relations):
        nodes, moments, memory = np.arange(len(links.nodes), dtype=np.int32), progress["moments"], progress["memory"]
        fields |= {"links": {"nodes": links.nodes, "pairs": links.pairs, "weights": links.weights}}
        fields["frozen"] = nodes < frozen
        if hasattr(fields["kv"], "labels"):  # they were held twice
            fields["kv"].labels = links.labels | fields["kv"].labels
        if moments is not None:  # nodes that were added since the last training had no rows
            added = nodes[len(moments) :, None]
            fields["optimiser"] = {
                "moments": np.pad(moments, ((0, len(added)), (0, 0))),
                "hard_negatives": np.concatenate([memory, np.repeat(added, memory.shape[1], axis=1)]),
            }
    return fields
