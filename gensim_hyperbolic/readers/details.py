"""Takes the labels, definitions, weights and lengths out of rows of links as they stream by."""

import itertools
import operator
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..core.checks import brief
from ..core.keys import Key
from .containers.table import Cell, Row
from .origin import Origin
from .result import as_number
from .spelling import tidy

_BLOCK = 200  # rows whose columns are handled at once; more would wake the garbage collector


class Details:
    """The texts of each child, and the numbers of each row. `names` says which follow the child and its parent."""

    def __init__(self, origin: Origin, names: Sequence[str]) -> None:
        self._origin = origin
        self._names = names
        self._labels: dict[Key, str] = {}
        self._definitions: dict[Key, str] = {}
        self.numbers = {name: array("d") for name in ("weight", "length") if name in names}

    def pairs_of(self, rows: Iterable[Row]) -> Iterator[Sequence[Cell]]:
        if not self._names:
            return map(operator.itemgetter(1), rows)
        remaining = iter(rows)
        blocks = iter(lambda: list(itertools.islice(remaining, _BLOCK)), [])
        return itertools.chain.from_iterable(map(self._pairs_of_block, blocks))

    def _pairs_of_block(self, rows: list[Row]) -> Iterator[Sequence[Cell]]:
        places, cells = zip(*rows, strict=True)
        children, parents, *columns = zip(*cells, strict=True)
        for name, column in zip(self._names, columns, strict=True):
            if name == "label":
                self._add_labels(children, column, places)
            elif name == "definition":
                texts = list(map(str.strip, map(str, column)))
                self._definitions.update(itertools.compress(zip(children, texts, strict=True), texts))
            else:
                self.numbers[name].extend(_as_numbers(column))
        return zip(children, parents, strict=True)

    def _add_labels(self, children: Sequence[Key], cells: Sequence[Cell], places: Sequence[int]) -> None:
        labels = list(map(str.strip, map(str, cells)))
        if not "".join(labels).isprintable():
            labels = [" ".join(label.split()) for label in labels]
        given = list(filter(None, labels))
        known = list(map(self._labels.setdefault, itertools.compress(children, labels), given))
        if known != given:
            for child, label, place in zip(children, labels, places, strict=True):
                self._check_label(child, label, place)

    def _check_label(self, key: Key, label: str, place: int | None) -> None:
        """Two things that share an id must not become one node."""
        if key != "" and label and _folded(self._labels.setdefault(key, label)) != _folded(label):
            raise self._origin.error(
                f"the id {brief(key)} stands for {brief(self._labels[key])} and for {brief(label)}; choose other ids "
                "with child= (--child), or if both are one node, set label='' (--label '')",
                place,
            )

    def texts(self, respelt: Mapping[Key, Key], unused: Iterable[Key]) -> tuple[dict[Key, str], dict[Key, str]]:
        """Return the labels and the definitions, by the keys as they are now spelt."""
        for old, new in respelt.items():
            self._check_label(new, self._labels.get(old, ""), None)
            if old in self._definitions:
                self._definitions.setdefault(new, self._definitions[old])
        for key in unused:  # pruned in place, since a copy would cost as much as reading them
            self._labels.pop(key, None)
            self._definitions.pop(key, None)
        return self._labels, self._definitions


def _as_numbers(cells: Sequence[Any]) -> list[float]:
    try:
        return list(map(float, cells))
    except (TypeError, ValueError, OverflowError):
        return list(map(as_number, cells))


def _folded(label: str) -> list[str]:
    return str(tidy(label)).casefold().split()
