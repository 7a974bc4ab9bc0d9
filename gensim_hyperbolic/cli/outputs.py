"""What the commands write: paths are checked before the work, and a model is saved whatever happens after it."""

import contextlib
import itertools
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from typing import Any

from ..core.files import check_writable, is_replaceable, local_path, shown_name
from .console import print_facts, say

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def check_output(output: str, *others: str | None) -> None:
    """Fail before the work, not after it, and never write over one of the command's other files."""
    try:
        check_writable(output)
    except ImportError as error:
        lacking = " ".join(str(error).split())
        raise ImportError(
            f"{shown_name(output)} needs a codec or a transport that smart_open lacks: {lacking}"
        ) from None
    local = local_path(output) or ""
    for other in filter(None, (local_path(one) for one in others if one and local)):
        is_linked = os.path.isfile(other) and os.path.isfile(local) and os.path.samefile(other, local)
        if is_linked or (is_replaceable(output) and os.path.realpath(other) == os.path.realpath(local)):
            raise ValueError(f"the output {output} is also the input, or another output; choose another name")


@contextlib.contextmanager
def saved_after(model: Any, output: str | None) -> Iterator[None]:
    """Save the model after the block. If that is stopped, or the save fails, keep what was trained in a new file."""
    if output is None:
        yield
        return
    try:
        with _stopping_as_for_ctrl_c():
            yield
            model.save(output)
    except (KeyboardInterrupt, Exception) as error:
        is_stopped = isinstance(error, KeyboardInterrupt)
        if is_stopped or model.losses:
            say("note", f"the model so far is saved as {_rescue(model, output, is_stopped)}")
        raise
    print_facts({"saved": output})


@contextlib.contextmanager
def _stopping_as_for_ctrl_c() -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    taken = [stop for stop in _STOPS if is_main and signal.getsignal(stop) == signal.SIG_DFL]  # nohup ignores one
    try:
        for stop in taken:
            signal.signal(stop, signal.default_int_handler)
        yield
    finally:
        for stop in taken:
            signal.signal(stop, signal.SIG_DFL)


def _rescue(model: Any, output: str, may_use_output: bool) -> str:
    local = local_path(output) if is_replaceable(output) else None
    folders = [os.path.dirname(local)] if local else []
    for folder in (*folders, ""):
        with contextlib.suppress(OSError):
            return _save_as_new(model, folder, [local] if local and may_use_output else [])
    return _save_as_new(model, tempfile.gettempdir(), [])


def _save_as_new(model: Any, folder: str, first_choices: list[str]) -> str:
    numbered = (os.path.join(folder, f"rescued-{number}.model") for number in itertools.count(1))
    for path in itertools.chain(first_choices, numbered):
        with contextlib.suppress(FileExistsError), open(path, "xb"):  # claims the name, or finds it taken
            break
    try:
        model.save(path)
    except BaseException:
        os.remove(path)
        raise
    return path
