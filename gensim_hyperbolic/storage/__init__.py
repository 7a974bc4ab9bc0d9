"""Saved files: `framing` lays them out, `saving` has `save` and `load`, and `migrations` opens the older formats."""

from .framing import FORMAT_VERSION
from .migrations import current_fields
from .saving import Saveable, converted, load_any

__all__ = ["FORMAT_VERSION", "Saveable", "converted", "current_fields", "load_any"]
