"""Makes matplotlib show users' text as it is, in any script that an installed font has."""

import contextlib
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import matplotlib
from matplotlib import font_manager, ft2font

from ..core.checks import brief


def literal_style(texts: Iterable[str]) -> dict[str, Any]:
    """Properties for a `Text`: no mathtext or TeX, and after the usual font those that the texts need."""
    families = list(matplotlib.rcParams["font.family"])
    missing = {character for text in texts for character in text if unicodedata.category(character) != "Cf"}
    missing -= _covered(font_manager.findfont(font_manager.FontProperties()), missing)
    for font in _regular_fonts() if missing else ():
        if font.name not in families and _covered(font.fname, missing):
            # matplotlib goes by the family's name, which may lead to another file.
            found = _covered(font_manager.findfont(font_manager.FontProperties(family=[font.name])), missing)
            families += [font.name] * bool(found)
            missing -= found
        if not missing:
            break
    if missing:
        warnings.warn(
            f"no installed font has the characters {brief(''.join(sorted(missing)))}, which may show as boxes; "
            "install one that does, such as Noto Sans",
            stacklevel=2,
        )
    return {"fontfamily": families, "parse_math": False, "usetex": False}


def _covered(path: str, characters: set[str]) -> set[str]:
    try:
        font = ft2font.FT2Font(path)
    except (OSError, RuntimeError):  # removed since matplotlib listed it, or unreadable
        return set()
    return {character for character in characters if font.get_char_index(ord(character))}


def _regular_fonts() -> Iterator[font_manager.FontEntry]:
    """Those that matplotlib knows, then any installed since it made its list."""
    manager = font_manager.fontManager
    yield from _regular(manager.ttflist)
    known = len(manager.ttflist)
    for path in sorted(set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}):
        with contextlib.suppress(OSError, RuntimeError):  # such as a bitmap font
            manager.addfont(path)
    yield from _regular(manager.ttflist[known:])


def _regular(fonts: list[font_manager.FontEntry]) -> list[font_manager.FontEntry]:
    """Sans-serif first. Last Resort claims every character, and draws a box for each."""
    usable = [font for font in fonts if font.style == "normal" and not font.name.startswith("Last Resort")]
    return sorted(usable, key=lambda font: (font.weight != 400, "Sans" not in font.name, font.name))
