"""Splits lists, arrays and DataFrames into the samples for each block of features."""

from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

import numpy as np
from scipy.sparse import issparse

from ..core.checks import brief
from ..core.keys import Key
from ..keyedvectors import PoincareKeyedVectors


class Block(NamedTuple):
    """What one block of features is made from: all the input, or one of its columns."""

    title: str  # for errors
    samples: list[list[Key]]


def whole_input(kv: PoincareKeyedVectors, X: object) -> Block:
    """Return the names in each sample. In a table, they are those in all the cells of a row."""
    rows = _rows(X)
    is_table = isinstance(rows, np.ndarray) and rows.ndim == 2
    samples = []
    for number, row in enumerate(rows, start=1):
        cells = kv.as_keys(row) if is_table else [row]
        samples.append([name for cell in cells for name in _names_in(kv, cell, number)])
    return Block("the input", samples)


def each_column(kv: PoincareKeyedVectors, X: object) -> list[Block]:
    """Return, for each column of a table, the names in each cell."""
    rows: list[list[list[Key]]] = []
    for number, row in enumerate(_rows(X), start=1):
        if kv.is_one_key(row) or isinstance(row, Set | Mapping):
            raise ValueError(f"per_column=True needs a table, but sample {number} is no row of cells: {brief(row)}")
        cells = [_names_in(kv, cell, number) for cell in kv.as_keys(row)]
        if rows and len(cells) != len(rows[0]):
            raise ValueError(f"per_column=True needs rows of one length, but sample {number} differs from the first")
        rows.append(cells)
    if not rows or not rows[0]:
        raise ValueError("per_column=True needs a table with at least one row and one column")

    headings = getattr(X, "columns", range(len(rows[0])))
    columns = zip(*rows, strict=True)
    return [Block(f"column {brief(heading)}", list(cells)) for heading, cells in zip(headings, columns, strict=True)]


def _rows(X: object) -> Iterable[object]:
    """Return `X` in a form that iterates over its samples."""
    if issparse(X):
        raise ValueError("X must hold keys, which a sparse matrix does not")
    if hasattr(X, "astype"):
        X = X.astype(object)  # or pandas would round long ids, to give all its columns one type
    if hasattr(X, "__array__"):  # a DataFrame iterates over its headings
        return np.asarray(X, object)
    if isinstance(X, str | bytes | Set | Mapping) or not isinstance(X, Iterable):
        raise ValueError(f"X must be a list of keys, or of lists of keys, not {brief(X)}")
    return X


def _names_in(kv: PoincareKeyedVectors, sample: object, number: int) -> list[Key]:
    try:
        names = kv.as_keys(sample)
        hash(tuple(names))
    except TypeError:  # something in it cannot be a key
        raise ValueError(f"sample {number} is neither a key nor a list of keys: {brief(sample)}") from None
    return names
