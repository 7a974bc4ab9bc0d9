"""Brings what earlier formats saved up to the present fields."""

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


def current_fields(saved: Any) -> dict[str, Any]:
    """`saved` is (version, fields), or in format 1 the object's attributes."""
    version, fields = (1, _from_format_1(dict(saved))) if isinstance(saved, dict) else saved
    framing.check_version(version, "this pickle")
    return fields


def _from_format_1(attributes: dict[str, Any]) -> dict[str, Any]:
    if "_geometry" in attributes:
        geometry, calibration = attributes.pop("_geometry"), attributes.pop("_calibration", None)
        return {"attributes": attributes, "geometry": geometry, "calibration": calibration and vars(calibration)}
    fields = {"attributes": attributes, "kv": attributes.pop("kv"), "links": None}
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
