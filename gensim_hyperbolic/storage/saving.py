"""Saving and loading: one file, written whole or not at all."""

import contextlib
import copy
import os
import pickle
from collections.abc import Iterable, Iterator
from typing import IO, Any, ClassVar, Literal, TypeVar

import numpy as np
import smart_open
from gensim.utils import SaveLoad

from ..core import files
from ..core.aliases import FilePath
from ..core.checks import one_of
from . import framing

Loaded = TypeVar("Loaded", bound="Saveable")

MapMode = Literal["r", "c", "r+"]

_MAP_MODES: tuple[MapMode, ...] = ("r", "c", "r+")
_BLOCK = 1 << 20


class Saveable(SaveLoad):
    """Gives gensim's `save` and `load` to a class. One that has private state gives that to `pack`."""

    # The properties that `save(ignore=...)` may name, besides plain attributes.
    _PROPERTIES_SAVED: ClassVar[tuple[str, ...]] = ()

    def save(
        self,
        fname_or_handle: FilePath | IO[bytes],
        separately: list[str] | None = None,
        sep_limit: int | None = None,
        ignore: Iterable[str] = (),
        pickle_protocol: int | None = None,
    ) -> None:
        """Save the object to one file, with checksums and no side files.

        A local file is replaced only once the new one is complete, so a failed or killed save
        loses nothing. A killed save leaves a folder named `.saving-*`, which you may delete.
        Attributes that you set are saved too, and callbacks are not.

        Args:
            fname_or_handle: A path, a URI that smart_open takes, or a file that is open for
                writing bytes. An extension such as `.gz` compresses the file.
            separately: Has no effect. It is here because gensim has it.
            sep_limit: Has no effect.
            ignore: The names of attributes to save as None.
            pickle_protocol: Has no effect.
        """
        to_save = copy.copy(self)
        attributes = {*vars(to_save), *self._PROPERTIES_SAVED}
        for name in attributes.intersection(ignore):
            setattr(to_save, name, None)

        if isinstance(fname_or_handle, str | os.PathLike):
            with files.replacing(fname_or_handle, "wb") as file:
                framing.write(to_save, file)
        else:
            framing.write(to_save, fname_or_handle)

    @classmethod
    def load(cls: type[Loaded], fname: FilePath, mmap: str | None = None) -> Loaded:
        """Open a file that this class saved, in this release or an earlier one.

        The file is a pickle, and loading it can run code, so load only files that you trust.
        `PoincareModel` and `PoincareKeyedVectors` also open what the classes of those names in
        gensim 3.4 and 4.x saved. A load during another process's save gets the earlier object or
        the later one, whole.

        Args:
            fname: A path, or a URI that smart_open takes.
            mmap: Map the arrays of an uncompressed local file into memory, in place of reading
                them, so that processes share them. Their checksums are then not verified. "r"
                only reads, and "c" copies on writing. "r+" only reads too, as a write would not
                match the checksum. Training copies the arrays first, and saving over a mapped file
                is safe.

        Returns:
            The saved object.

        Raises:
            FileNotFoundError: There is no such file.
            ValueError: The file is truncated, does not match its checksums, holds another class,
                has a newer format or cannot be mapped.

        Example:
            >>> import tempfile
            >>> from gensim_hyperbolic import PoincareModel
            >>> model = PoincareModel([("dog", "mammal"), ("cat", "mammal")], size=2).train()
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     model.save(f"{folder}/pets.model")
            ...     loaded = PoincareModel.load(f"{folder}/pets.model")
            >>> loaded.kv.closest_parent("dog")
            'mammal'
        """
        saved = load_any(fname, mmap)
        loaded = converted(saved, cls)
        if loaded is None:
            message = f"{files.shown_name(fname)} holds a {type(saved).__name__}, not a {cls.__name__}"
            if isinstance(getattr(saved, "kv", None), cls):
                message += "; load the model and take its .kv"
            raise ValueError(message)
        return loaded

    def _save_specials(self, *_: object) -> list[object]:
        """Stay whole inside another object that gensim saves.

        gensim would move our large arrays to side files, and put them back only after
        `__getstate__` and `__setstate__` had needed them.
        """
        return []

    @classmethod
    def _from_gensim(cls: type[Loaded], saved: Any, /) -> Loaded | None:
        """Convert an object of gensim's matching class, or return None for any other object."""
        return None


def converted(saved: object, kind: type[Loaded]) -> Loaded | None:
    """Return an object as our class `kind`, if it is of that class or of gensim's matching one."""
    if isinstance(saved, kind):
        return saved
    return kind._from_gensim(saved)  # noqa: SLF001


def load_any(fname: FilePath, mmap: str | None = None) -> object:
    """Return whatever object a file of ours, or of gensim's, holds."""
    path = files.openable(fname)
    map_mode = None if mmap is None else one_of("mmap", mmap, _MAP_MODES)
    with files.naming_damage(path):
        # Our own file is opened only once, as another process may save over it at any moment.
        with _open_for_loading(path, map_mode) as file:
            opening = file.read(len(framing.OPENING))
            if opening == framing.OPENING:
                with _unpickling(path):
                    return framing.read_object(file, files.shown_name(path), _mapped(file, map_mode))
            if framing.is_damaged_opening(opening):
                raise files.truncated_error(path)
            if files.is_compressed(files.shown_name(path)):
                _read_to_end(file)  # only there does a codec find damage, which may have hidden our opening

        if opening.startswith(pickle.PROTO):
            # gensim raises AttributeError for a pickle that it did not save.
            with _unpickling(path), contextlib.suppress(AttributeError):
                return _load_with_gensim(path, map_mode)
    raise ValueError(f"{files.shown_name(path)} is not a saved model or saved vectors")


def _open_for_loading(path: str, mmap: MapMode | None) -> IO[bytes]:
    if mmap is None:
        return smart_open.open(path, "rb")
    if files.local_path(path) is None or files.is_compressed(path):
        raise ValueError(f"{files.shown_name(path)} cannot be mapped: mmap needs an uncompressed local file")
    return open(path, "rb")


def _mapped(file: IO[bytes], mmap: MapMode | None) -> framing.Bytes | None:
    """Map a whole file, if that is asked for, so that nothing can be written to it."""
    if mmap is None:
        return None
    if mmap == "r+":
        mmap = "r"
    position = file.tell()
    whole_file = np.memmap(file, np.uint8, mmap)  # this moves the file's position
    file.seek(position)
    return whole_file


def _read_to_end(file: IO[bytes]) -> None:
    while file.read(_BLOCK):
        pass


def _load_with_gensim(path: str, mmap: MapMode | None) -> object:
    """Open a plain pickle, such as a file that gensim saved."""
    loaded = SaveLoad.load(path, mmap)
    if loaded.lifecycle_events:  # gensim has noted the URI, which the next save would pass on
        loaded.lifecycle_events[-1]["fname"] = files.shown_name(path)
    return loaded


@contextlib.contextmanager
def _unpickling(path: str) -> Iterator[None]:
    """Report the errors that damaged bytes cause in pickle. That of a missing class is left as it is."""
    try:
        yield
    except (files.DamagedFileError, framing.NewerFormatError):
        raise
    except (pickle.UnpicklingError, ValueError, TypeError, LookupError, OverflowError) as error:
        raise files.truncated_error(path) from error
