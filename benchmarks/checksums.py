"""Times saving and loading, against the same code with a checksum that does no work. Needs safetensors."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from common import parser, print_header, print_row, timed, verdict

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, wordnet
from gensim_hyperbolic.keyedvectors import tensors
from gensim_hyperbolic.storage import framing

REPEATS = 9
MAX_RATIO = 1.2

Call = Callable[[Path], object]


class IdleChecksum:
    def update(self, content: object) -> None:
        pass

    def hexdigest(self) -> str:
        return 16 * "0"


@contextlib.contextmanager
def without_checksums() -> Iterator[None]:
    with mock.patch.object(framing, "xxh3_64", IdleChecksum), mock.patch.object(tensors, "xxh3_64", IdleChecksum):
        yield


def measure(name: str, path: Path, save: Call, load: Call, can_map: bool = True) -> None:
    calls = {"save": save, "load": load}
    if can_map:
        calls["mapped load"] = partial(load, mmap="r")
    times = {(action, is_checked): [] for action in calls for is_checked in (False, True)}
    for _ in range(REPEATS):  # in turns, and the quickest counts, as other work only ever slows a call
        for is_checked in (False, True):
            with contextlib.nullcontext() if is_checked else without_checksums():
                for action, call in calls.items():
                    _, seconds = timed(partial(call, path))
                    times[action, is_checked].append(seconds)
    megabytes = path.stat().st_size / 1e6
    for action in calls:
        without = 1000 * min(times[action, False])
        checked = 1000 * min(times[action, True])
        ratio = checked / without
        cells = [f"{megabytes:.0f}", action, f"{without:.1f}", f"{checked:.1f}", f"{ratio:.2f}"]
        print_row(name, *cells, verdict(ratio <= MAX_RATIO))


def main() -> None:
    parser(__doc__).parse_args()
    model = PoincareModel(wordnet.relations(), size=10).train(1)
    model.kv.fit_calibration()
    wide = PoincareKeyedVectors(200)
    wide.add_vectors(model.kv.index_to_key, np.random.default_rng(0).uniform(-0.05, 0.05, (len(model.kv), 200)))

    print_header("The nouns", "MB", "Call", "Without checksums, ms", "With", "Ratio", "")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "saved")
        measure("A model of size 10", path, model.save, PoincareModel.load)
        for kv in (model.kv, wide):
            measure(f"Vectors of size {kv.vector_size}", path, kv.save, kv.load)
            measure(f"Safetensors of size {kv.vector_size}", path, kv.save_safetensors, kv.load_safetensors, False)


if __name__ == "__main__":
    main()
