"""What the commands write. Paths are checked before the work, and no trained model is lost."""

import contextlib
import itertools
import os
import signal
import tempfile
import threading
from collections.abc import Iterator

from ..core.files import check_writable, is_replaceable, local_path, openable, shown_name
from ..models.base import Model
from .console import print_facts, say

# Windows has no SIGHUP.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

STOPPING_HELP = (
    "After Ctrl-C, SIGTERM or SIGHUP, the model so far is saved to the output if that does not exist, "
    "or else to a new rescued-N.model beside it."
)


def check_output(output: str, *other_files: str | None) -> None:
    """Refuse an output that cannot be written, or that is one of the command's other files."""
    try:
        check_writable(output)
    except ImportError as error:
        reason = " ".join(str(error).split())
        message = f"{shown_name(output)} needs a codec or a transport that smart_open lacks: {reason}"
        raise ImportError(message) from None
    for other in other_files:
        if other and _is_same_file(output, other):
            raise ValueError(f"the output {output} is also the input, or another output; choose another name")


def _is_same_file(output: str, other: str) -> bool:
    output_path = local_path(output)
    other_path = local_path(other)
    if output_path is None or other_path is None:
        return False
    if os.path.isfile(output_path) and os.path.isfile(other_path):
        return os.path.samefile(output_path, other_path)
    # Two outputs that do not exist yet may be one file. A device, such as /dev/null, can take both.
    return is_replaceable(output) and os.path.realpath(output_path) == os.path.realpath(other_path)


@contextlib.contextmanager
def saved_after(model: Model, output: str | None) -> Iterator[None]:
    """Save the model after the block that trains it.

    If the block is stopped, or the save fails, what was trained goes to a new file. An earlier
    file is only ever replaced by a finished model.
    """
    if output is None:
        yield
        return
    try:
        with _stop_signals_as_ctrl_c():
            yield
            model.save(output)
    except KeyboardInterrupt:
        if is_replaceable(output) and not os.path.exists(openable(output)):
            _save_so_far(model, output)
        else:
            _rescue(model, output)
        raise
    except Exception:
        if model.losses:  # it has trained for an epoch at least
            _rescue(model, output)
        raise
    print_facts({"saved": shown_name(output)})


def _save_so_far(model: Model, path: str) -> None:
    model.save(path)
    say("note", f"the model so far is saved as {path}")


def _rescue(model: Model, output: str) -> None:
    """Save to a new file, in the first folder that takes it."""
    for folder in _rescue_folders(output):
        with contextlib.suppress(OSError):
            path = _create_rescue_file(folder)
            try:
                _save_so_far(model, path)
            except BaseException:
                os.remove(path)
                raise
            return
    say("note", "the model so far could not be saved in any folder")


def _rescue_folders(output: str) -> Iterator[str]:
    """Yield the output's folder, the current one and the temporary one, which a read-only system lacks."""
    if is_replaceable(output):
        yield os.path.dirname(openable(output))
    yield ""
    with contextlib.suppress(FileNotFoundError):
        yield tempfile.gettempdir()


def _create_rescue_file(folder: str) -> str:
    """Create an empty rescued-N.model, so that runs that stop together never take the same name."""
    numbers = itertools.count(1)
    while True:
        path = os.path.join(folder, f"rescued-{next(numbers)}.model")
        with contextlib.suppress(FileExistsError), open(path, "xb"):
            return path


@contextlib.contextmanager
def _stop_signals_as_ctrl_c() -> Iterator[None]:
    """Make SIGTERM and SIGHUP raise KeyboardInterrupt, unless they are ignored, as under nohup."""
    with contextlib.ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            for number in _STOP_SIGNALS:
                if signal.getsignal(number) == signal.SIG_DFL:
                    undo.callback(signal.signal, number, signal.SIG_DFL)
                    signal.signal(number, signal.default_int_handler)
        yield
