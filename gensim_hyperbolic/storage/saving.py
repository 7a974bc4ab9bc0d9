"""Saving and loading: one file, written whole or not at all."""

import contextlib
import copy
import os
import pickle
from collections.abc import Iterable
from typing import IO, Any, ClassVar, TypeVar

import smart_open
from gensim.utils import SaveLoad

from ..core.checks import one_of
from ..core.files import is_compressed, local_path, naming_damage, openable, replacing, shown_name
from . import framing

Loaded = TypeVar("Loaded", bound="Saveable")


class Saveable(SaveLoad):
    """gensim's `save` and `load`, for a class whose `__getstate__` calls `pack`."""

    _PROPERTIES_SAVED: ClassVar[tuple[str, ...]] = ()

    def save(
        self,
        fname_or_handle: str | os.PathLike | IO[bytes],
        separately: Any = None,
        sep_limit: Any = None,
        ignore: Iterable[str] = (),
        pickle_protocol: Any = None,
    ) -> None:
        """Save to a path, a smart_open URI or an open file. A failure leaves an earlier local file whole.

        Attributes named in `ignore` are saved as None. gensim's other arguments have no effect.
        """
        kept = copy.copy(self)
        for name in {*vars(kept), *self._PROPERTIES_SAVED}.intersection(ignore):
            setattr(kept, name, None)
        if isinstance(fname_or_handle, str | os.PathLike):
            with replacing(fname_or_handle, "wb") as file:
                framing.write(kept, file)
        else:
            framing.write(kept, fname_or_handle)

    @classmethod
    def load(cls: type[Loaded], fname: str | os.PathLike, mmap: str | None = None) -> Loaded:
        """Open a file saved by this class, or by its twin in gensim. Files are pickles: load only those you trust.

        `mmap="r"` maps the arrays of an uncompressed local file in place of reading them.
        """
        found = load_any(fname, mmap)
        if (ours := converted(found, cls)) is None:
            hint = "; load the model and take its .kv" if isinstance(getattr(found, "kv", None), cls) else ""
            raise ValueError(f"{os.fspath(fname)} holds a {type(found).__name__}, not a {cls.__name__}{hint}")
        return ours

    @classmethod
    def _from_gensim(cls: type[Loaded], found: Any) -> Loaded | None:
        """Convert an object that gensim saved, or return None if it is not this class's twin."""
        return None


def converted(found: Any, kind: type[Loaded]) -> Loaded | None:
    """An object as our class, if it is one or its twin in gensim."""
    return found if isinstance(found, kind) else kind._from_gensim(found)  # noqa: SLF001


def load_any(fname: str | os.PathLike, mmap: str | None = None) -> Any:
    """Whatever object a file of ours, or of gensim's, holds."""
    name = openable(fname)
    if mmap is not None:
        one_of("mmap", mmap, ("r", "c", "r+"))
        if local_path(fname) is None or is_compressed(fname):
            raise ValueError(f"{name} cannot be mapped: mmap needs an uncompressed local file")
    with naming_damage(name):
        # The name is opened once, as another process may save over it at any moment.
        with smart_open.open(name, "rb") if mmap is None else open(name, "r+b" if mmap == "r+" else "rb") as file:
            opening = file.read(len(framing.OPENING))
            if opening == framing.OPENING:
                return framing.read(file, shown_name(name), mmap)
        if framing.OPENING.startswith(opening):
            raise EOFError
        if opening.startswith(pickle.PROTO):
            with framing.unpickling(), contextlib.suppress(AttributeError):  # a pickle that gensim did not save
                return SaveLoad.load(name, mmap)
    raise ValueError(f"{shown_name(name)} is not a saved model or saved vectors")
