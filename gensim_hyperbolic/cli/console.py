"""Printing, and the progress bar."""

import io
import os
import sys
from typing import Any

from gensim.models.callbacks import CallbackAny2Vec
from tqdm import tqdm

from ..core.keys import Key
from ..keyedvectors import PoincareKeyedVectors

PROGRAM = "gensim-hyperbolic"
_ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)}


def printable(text: Any) -> str:
    """Users' text with control characters spelt out, so that it cannot break a row or steer the terminal."""
    return str(text).translate(_ESCAPES)


def say(kind: str, message: Any) -> None:
    print(f"{PROGRAM}: {kind}: {printable(message)}", file=sys.stderr)


class ForgivingStream:
    """Stands in for stdout or stderr, so that printing never stops the work. A fault is kept in `error`."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream or io.StringIO()  # None if it was closed from the start
        self.error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        encoding = self._stream.encoding or "utf-8"
        self._try(self._stream.write, text.encode(encoding, "backslashreplace").decode(encoding))
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, action: Any, *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            self.error = self.error or error
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())  # or the flush at exit fails again


def print_scored(kv: PoincareKeyedVectors, *keys: Key, score: float | None = None) -> None:
    """A row of keys, their score, and their labels if the vectors have any."""
    labels = [kv.labels.get(key, "") for key in keys] if kv.labels else []
    print(*map(printable, [*keys, *([] if score is None else [f"{score:.4f}"]), *labels]), sep="\t")


def print_facts(facts: dict[str, Any]) -> None:
    for name, value in facts.items():
        shown = f"{value:,}" if isinstance(value, int) else f"{value:.4f}" if isinstance(value, float) else value
        print(f"{name.replace('_', ' ')}: {printable(shown)}", flush=True)


class ProgressBar(CallbackAny2Vec):
    """Counts epochs, on a terminal only."""

    def __init__(self, epochs: int) -> None:
        self._epochs = epochs

    def on_train_begin(self, model: Any) -> None:
        self._bar = tqdm(total=self._epochs, unit="epoch", disable=None, leave=False)

    def on_epoch_end(self, model: Any) -> None:
        self._bar.set_postfix(loss=model.get_latest_training_loss(), refresh=False)
        self._bar.update()

    def on_train_end(self, model: Any) -> None:
        self._bar.close()
