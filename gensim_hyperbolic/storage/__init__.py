"""Saved files.

`saving` has `save` and `load`, `framing` lays a file out, and `migrations` opens the older formats.
"""

from .migrations import pack, unpack
from .saving import Saveable, converted, load_any

__all__ = ["Saveable", "converted", "load_any", "pack", "unpack"]
