"""Imports optional libraries at the moment they are needed."""

import importlib
from types import ModuleType


def import_extra(module_name: str, extra: str) -> ModuleType:
    """Import a module that comes with one of the package's extras, or say how to install it."""
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        library = module_name.partition(".")[0]
        raise ImportError(
            f"this needs {library}, which cannot be imported: install the {extra} extra "
            f'with `pip install ".[{extra}]"` from the project\'s folder',
            name=library,
        ) from error
