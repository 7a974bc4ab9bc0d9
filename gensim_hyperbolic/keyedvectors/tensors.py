"""Vectors in safetensors' format, which runs no code on loading.

`PoincareKeyedVectors.save_safetensors` describes the tensors.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import smart_open
from numpy.typing import NDArray
from xxhash import xxh3_64

from ..core.aliases import FilePath, FloatArray, IntArray
from ..core.checks import brief, number_between
from ..core.extras import import_extra
from ..core.files import local_path, naming_damage, openable, replacing, shown_name
from ..core.keys import Key
from ..core.relations import NAME_TABLES
from ..core.spaces import as_rows, space_named
from .calibration import FEATURE_COUNT, Calibration
from .evidence import Evidence
from .known_links import KnownLinks
from .whitening import Whitening

VERSION = 2  # version 1 has no checksum
_FORMAT = "gensim_hyperbolic"
_MARK_PREFIX = "marks."
_EVIDENCE_PREFIX = "evidence."
_LENGTH_BYTES = 8  # a file starts with the length of its header, which is JSON


@dataclass(frozen=True)
class Contents:
    """What a file holds."""

    keys: list[Key]
    points: FloatArray
    geometry: str
    names: Mapping[str, Mapping[Key, object]]  # the table of each of the `NAME_TABLES`, such as "labels"
    calibration: Calibration | None
    scale: float | None
    sides: IntArray | None
    marks: Mapping[str, IntArray] = field(default_factory=dict)  # further arrays with an integer for each key
    links: KnownLinks | None = None
    whitening: Whitening | None = None


def is_safetensors(path: str) -> bool:
    """Return whether a file is in this format: by its name or, if it is a local file, by its first bytes."""
    if ".safetensors" in os.path.basename(shown_name(path)):
        return True
    local = local_path(path)
    if local is None or not os.path.isfile(local):  # a download or a pipe cannot be read twice
        return False
    with open(local, "rb") as file:
        opening = file.read(_LENGTH_BYTES + 2)
    return opening.endswith(b'\0{"')  # the highest byte of the length, and the start of the header


def write_tensors(contents: Contents, path: FilePath) -> None:
    """Write the file, whole or not at all."""
    library = import_extra("safetensors.numpy", "safetensors")
    for key in contents.keys:
        if not isinstance(key, str | int | np.integer) or isinstance(key, bool):
            raise ValueError(f"safetensors can hold only keys of type str and int, not {brief(key)}; use save")

    tensors: dict[str, NDArray[np.generic]] = {"points": np.ascontiguousarray(contents.points)}
    if contents.calibration is not None:
        tensors["calibration"] = np.array([contents.calibration.ancestor, contents.calibration.parent])
        if contents.calibration.evidence is not None:
            for name, values in vars(contents.calibration.evidence).items():
                tensors[_EVIDENCE_PREFIX + name] = values
    if contents.sides is not None:
        tensors["sides"] = np.ascontiguousarray(contents.sides)
    if contents.links is not None:
        tensors["links"] = contents.links.to_array(contents.keys)
    if contents.whitening is not None:
        tensors["whitening"] = contents.whitening.to_array()
    for name, values in contents.marks.items():
        tensors[_MARK_PREFIX + name] = np.ascontiguousarray(values)
    # The description is a tensor because the file's header has a limit of 100 MB.
    description = json.dumps(_description(contents), default=_as_int)
    tensors["description"] = np.frombuffer(description.encode(), np.uint8)

    data = library.save(tensors, metadata=_metadata(tensors, contents.geometry))
    with replacing(path, "wb") as file:
        file.write(data)


def _metadata(tensors: Mapping[str, NDArray[np.generic]], geometry: str) -> dict[str, str]:
    """Return the metadata of the file's header. Its checksum covers each tensor's name, type, shape and bytes."""
    checksum = xxh3_64()
    for name, tensor in sorted(tensors.items()):
        checksum.update(f"{name} {tensor.dtype.name} {list(tensor.shape)}".encode())
        checksum.update(tensor.data)
    return {"version": str(VERSION), "geometry": geometry, "checksum": checksum.hexdigest()}


def _description(contents: Contents) -> dict[str, object]:
    """Return all that is not an array. Tables become lists of pairs, as the keys of JSON objects cannot be numbers."""
    description = {"format": _FORMAT, "version": VERSION, "geometry": contents.geometry, "keys": contents.keys}
    for kind, table in contents.names.items():
        description[kind] = list(table.items())
    if contents.calibration is not None:
        description["directed"] = contents.calibration.directed
        description["one_way"] = contents.calibration.one_way
        description["too_deep"] = [key for key in contents.keys if key in contents.calibration.too_deep]
    if contents.scale is not None:
        description["scale"] = contents.scale
    return description


def _as_int(value: object) -> int:
    """Convert one of NumPy's integers for JSON, and refuse whatever else JSON cannot hold."""
    if not isinstance(value, np.integer):
        raise ValueError(f"safetensors can hold only names of type str and int, not {brief(value)}; use save")
    return int(value)


def read_tensors(path: FilePath) -> Contents:
    """Read and check a file. Raise ValueError if it is damaged, is not ours, or is of a newer version."""
    library = import_extra("safetensors.numpy", "safetensors")
    library_error = import_extra("safetensors", "safetensors").SafetensorError
    with naming_damage(path), smart_open.open(openable(path), "rb") as file:
        data = file.read()
    try:
        tensors = library.load(data)
        description = json.loads(tensors["description"].tobytes())
        is_newer = description["format"] == _FORMAT and description["version"] > VERSION
        if not is_newer:
            _verify_checksum(data, tensors, description)
            return _checked_contents(tensors, description)
    except (library_error, LookupError, TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"{shown_name(path)} is damaged, or was not written by save_safetensors") from error
    raise ValueError(
        f"{shown_name(path)} has the newer version {description['version']} of our tensors; upgrade gensim_hyperbolic"
    )


def _verify_checksum(data: bytes, tensors: Mapping[str, FloatArray], description: Mapping[str, Any]) -> None:
    # The library gives the metadata only of a local file, which it would open a second time.
    header_length = int.from_bytes(data[:_LENGTH_BYTES], "little")
    header = json.loads(data[_LENGTH_BYTES : _LENGTH_BYTES + header_length])
    metadata = header.get("__metadata__") or {}
    if description["version"] == 1 and "checksum" not in metadata:
        return
    if metadata != _metadata(tensors, description["geometry"]):
        raise ValueError("the checksum does not match the contents")


def _checked_contents(tensors: Mapping[str, NDArray[Any]], description: Mapping[str, Any]) -> Contents:
    space = space_named(description["geometry"])
    points = np.require(as_rows(tensors["points"]), requirements="W")  # a copy, if the library's cannot be written to
    space.check(points)

    keys = list(description["keys"])
    if not set(map(type, keys)) <= {str, int}:
        raise ValueError("some keys are neither of type str nor of type int")
    if len(keys) != len(points) or len(set(keys)) < len(keys):
        raise ValueError("the points do not each have a key of their own")

    names = {}
    for kind in NAME_TABLES:
        convert = str if kind == "labels" else tuple
        names[kind] = {key: convert(value) for key, value in description.get(kind, ())}  # version 1 lacks some

    calibration = None
    if "calibration" in tensors:
        ancestor, parent = tensors["calibration"].astype(np.float64).reshape(2, FEATURE_COUNT)
        calibration = Calibration(
            ancestor,
            parent,
            directed=bool(description["directed"]),
            one_way=bool(description.get("one_way")),
            too_deep=frozenset(description.get("too_deep", ())),
            evidence=_checked_evidence(tensors),
        )

    scale = None
    if "scale" in description:
        scale = number_between("scale", description["scale"], 0, np.inf)

    sides = None
    if "sides" in tensors:
        sides = tensors["sides"].astype(np.int8).reshape(len(keys))

    marks = {}
    for name, values in tensors.items():
        if name.startswith(_MARK_PREFIX):
            marks[name.removeprefix(_MARK_PREFIX)] = np.array(values).reshape(len(keys))

    links = None
    if "links" in tensors:
        links = KnownLinks.from_array(keys, tensors["links"].astype(np.int32).reshape(-1))

    whitening = None
    if "whitening" in tensors:
        whitening = Whitening.from_array(tensors["whitening"], points.shape[1])
    return Contents(keys, points, space.name, names, calibration, scale, sides, marks, links, whitening)


def _checked_evidence(tensors: Mapping[str, NDArray[Any]]) -> Evidence | None:
    names = [name for name in tensors if name.startswith(_EVIDENCE_PREFIX)]
    if not names:
        return None
    return Evidence.from_arrays({name.removeprefix(_EVIDENCE_PREFIX): tensors[name] for name in names})
