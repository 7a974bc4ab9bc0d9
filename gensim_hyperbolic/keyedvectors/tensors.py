"""Vectors in safetensors' format, which runs no code on loading. docs/storage.md describes the tensors."""

import json
import os
from typing import Any

import numpy as np
import smart_open

from ..core.checks import brief, number_between
from ..core.extras import import_extra
from ..core.files import local_path, naming_damage, openable, replacing, shown_name
from ..core.relations import NAMES
from ..core.spaces import as_rows
from .calibration import Calibration

VERSION = 1
_FORMAT = "gensim_hyperbolic"
_FEATURES = 5


def is_safetensors(path: str) -> bool:
    """By its name or, for a local file that can be read twice, by the start of its header."""
    if ".safetensors" in os.path.basename(path) or not os.path.isfile(local := local_path(path) or ""):
        return ".safetensors" in os.path.basename(path)
    with open(local, "rb") as file:
        return file.read(10)[7:] == b'\0{"'


def write_tensors(kv: Any, path: str | os.PathLike) -> None:
    library = import_extra("safetensors.numpy", "safetensors")
    for key in kv.index_to_key:
        if not isinstance(key, str | int | np.integer) or isinstance(key, bool):
            raise ValueError(f"safetensors can hold only keys of type str and int, not {brief(key)}; use save")
    tensors, about = (
        {"points": np.ascontiguousarray(kv.vectors)},
        {"format": _FORMAT, "version": VERSION, "geometry": kv.geometry},
    )
    told = about | {"keys": kv.index_to_key} | {name: list(getattr(kv, name).items()) for name in NAMES}
    if calibration := kv.calibration:
        tensors["calibration"], told["directed"] = (
            np.array([calibration.ancestor, calibration.parent]),
            calibration.directed,
        )
    if kv.scale is not None:
        told["scale"] = kv.scale
    # A tensor, as the header has a limit of 100 MB.
    tensors["description"] = np.frombuffer(json.dumps(told, default=_as_int).encode(), np.uint8)
    content = library.save(tensors, {name: str(value) for name, value in about.items() if name != "format"})
    with replacing(path, "wb") as file:
        file.write(content)


def _as_int(value: Any) -> int:
    if not isinstance(value, np.integer):
        raise ValueError(f"safetensors can hold only names of type str and int, not {brief(value)}; use save")
    return int(value)


def read_tensors(kind: Any, path: str | os.PathLike) -> Any:
    library, error = (
        import_extra("safetensors.numpy", "safetensors"),
        import_extra("safetensors", "safetensors").SafetensorError,
    )
    with naming_damage(path), smart_open.open(openable(path), "rb") as file:
        content = file.read()
    try:
        tensors = library.load(content)
        told = json.loads(tensors["description"].tobytes())
        is_newer = told["format"] == _FORMAT and told["version"] > VERSION
        kv = None if is_newer else _vectors(kind, tensors, told)
    except (error, LookupError, TypeError, ValueError, RecursionError) as fault:
        raise ValueError(f"{shown_name(path)} is damaged, or was not written by save_safetensors") from fault
    if kv is None:
        raise ValueError(
            f"{shown_name(path)} has the newer version {told['version']} of our tensors; upgrade gensim_hyperbolic"
        )
    return kv


def _vectors(kind: Any, tensors: dict[str, np.ndarray], told: dict[str, Any]) -> Any:
    points, keys = np.array(as_rows(tensors["points"])), told["keys"]
    kv = kind(points.shape[1], geometry=told["geometry"]).set_arrays(keys, points)
    if len(kv.key_to_index) < len(keys) or not set(map(type, keys)) <= {str, int}:
        raise ValueError("the keys repeat, or are of other types")
    kv.check_points()
    kv.labels = {key: str(label) for key, label in told["labels"]}
    for name in NAMES[1:]:
        setattr(kv, name, {key: tuple(others) for key, others in told[name]})
    if "scale" in told:
        kv.scale = number_between("scale", told["scale"], 0, np.inf)
    if "calibration" in tensors:
        ancestor, parent = tensors["calibration"].astype(np.float64).reshape(2, _FEATURES)
        kv.calibration = Calibration(ancestor, parent, bool(told["directed"]))
    return kv
