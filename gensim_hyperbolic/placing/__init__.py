"""Places a name that the hierarchy has never seen, from its text."""

from .placer import TextPlacer

__all__ = ["TextPlacer"]
