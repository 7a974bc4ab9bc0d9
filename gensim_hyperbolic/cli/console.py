"""Printing, and the progress bar."""

import io
import os
import sys
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TextIO

from gensim.models.callbacks import CallbackAny2Vec
from tqdm import tqdm

from ..core.keys import Key, key_text
from ..core.spreadsheets import escape_formula
from ..keyedvectors import PoincareKeyedVectors
from ..models.base import Model

PROGRAM = "gensim-hyperbolic"

# The controls of ASCII and Latin-1, and Unicode's separators of lines and paragraphs.
_CONTROL_CODES = (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)
_ESCAPES = {code: chr(code).encode("unicode_escape").decode() for code in _CONTROL_CODES}


def printable(text: object) -> str:
    """Spell out control characters, so that users' text cannot break a row or steer the terminal."""
    return str(text).translate(_ESCAPES)


def say(kind: str, message: object) -> None:
    """Print an "error", a "warning" or a "note" to stderr, on one line."""
    print(f"{PROGRAM}: {kind}: {printable(message)}", file=sys.stderr)


def print_lines(lines: Iterable[str]) -> None:
    """Print lines that may hold users' text."""
    print("\n".join(printable(line) for line in lines))


def print_row(kv: PoincareKeyedVectors, *keys: Key, score: float | None = None) -> None:
    """Print a row of keys, then their score, then their labels if the vectors have any."""
    cells = [_cell(key) for key in keys]
    if score is not None:
        cells.append(f"{score:.4f}")
    if kv.labels:
        cells.extend(_cell(kv.labels.get(key, "")) for key in keys)
    print("\t".join(cells))


def _cell(value: Key) -> str:
    """Return a key or a label as a cell that a spreadsheet takes for text."""
    if not isinstance(value, Real):
        value = printable(key_text(value))
    cell = escape_formula(value)
    if cell.lstrip().startswith('"'):  # a spreadsheet would strip these quotes, and read what is inside them
        return '"' + cell.replace('"', '""') + '"'
    return cell


def print_facts(facts: Mapping[str, object]) -> None:
    """Print a line of "name: value" for each fact."""
    for name, value in facts.items():
        label = name.replace("_", " ")
        print(f"{label}: {_formatted(value)}", flush=True)


def _formatted(value: object) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.4f}"
    return printable(value)


class ForgivingStream:
    """Stands in for stdout or stderr, so that printing never stops the work.

    A character that the stream cannot encode is written as its escape. The first failure to
    write, as to a closed pipe, is kept in `error`.
    """

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()  # it is None if it was closed from the start
        self.error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        encoding = self._stream.encoding or "utf-8"
        encodable = text.encode(encoding, "backslashreplace").decode(encoding)
        try:
            self._stream.write(encodable)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        if self.error is None:
            self.error = error
        # Send the rest nowhere, or Python's own flush at exit would fail again.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self._stream.fileno())


def progress_callbacks(epochs: int) -> list[CallbackAny2Vec]:
    """Return the callbacks for training: a progress bar on a terminal, and none elsewhere."""
    return [_ProgressBar(epochs)] if sys.stderr.isatty() else []


class _ProgressBar(CallbackAny2Vec):
    def __init__(self, epochs: int) -> None:
        self._epochs = epochs

    def on_train_begin(self, model: Model) -> None:
        self._bar = tqdm(total=self._epochs, unit="epoch", leave=False)

    def on_epoch_end(self, model: Model) -> None:
        self._bar.set_postfix(loss=model.get_latest_training_loss(), refresh=False)
        self._bar.update()

    def on_train_end(self, model: Model) -> None:
        self._bar.close()
