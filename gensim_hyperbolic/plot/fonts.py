"""Makes matplotlib show users' text as it is, in any script that an installed font has."""

import contextlib
import unicodedata
import warnings
from collections.abc import Iterable, Iterator

import matplotlib
from matplotlib import font_manager, ft2font
from matplotlib.font_manager import FontEntry, FontProperties
from matplotlib.text import Text

from ..core.checks import brief

_REGULAR_WEIGHT = 400


def show_literally(text: Text, families: list[str]) -> None:
    """Give a text these fonts, and keep mathtext and TeX from reading it."""
    text.set(fontfamily=families, parse_math=False, usetex=False)


def font_families(texts: Iterable[str]) -> list[str]:
    """Return the usual font families, and after them any others that the texts need."""
    families = list(matplotlib.rcParams["font.family"])
    # Format characters, such as joiners and marks of direction, are not drawn.
    missing = {character for character in "".join(texts) if unicodedata.category(character) != "Cf"}
    missing -= _characters_in(font_manager.findfont(FontProperties()), missing)
    if not missing:
        return families

    for font in _installed_fonts():
        if font.name in families or not _characters_in(font.fname, missing):
            continue
        # matplotlib goes by the family's name, which may lead to another file.
        covered = _characters_in(font_manager.findfont(FontProperties(family=[font.name])), missing)
        if covered:
            families.append(font.name)
            missing -= covered
        if not missing:
            return families

    warnings.warn(
        f"no installed font has the characters {brief(''.join(sorted(missing)))}, which may show as boxes; "
        "install one that does, such as Noto Sans",
        stacklevel=2,
    )
    return families


def _characters_in(font_path: str, characters: set[str]) -> set[str]:
    """Return those of the characters that a font file has."""
    try:
        font = ft2font.FT2Font(font_path)
    except (OSError, RuntimeError):  # removed since matplotlib listed it, or unreadable
        return set()
    return {character for character in characters if font.get_char_index(ord(character))}


def _installed_fonts() -> Iterator[FontEntry]:
    """Yield the fonts that matplotlib knows, and then any installed since it made its list."""
    manager = font_manager.fontManager
    yield from _best_first(manager.ttflist)

    known_count = len(manager.ttflist)
    known_paths = {font.fname for font in manager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known_paths):
        with contextlib.suppress(OSError, RuntimeError):  # such as a bitmap font
            manager.addfont(path)
    yield from _best_first(manager.ttflist[known_count:])


def _best_first(fonts: list[FontEntry]) -> list[FontEntry]:
    """Return the upright fonts, with those of regular weight and without serifs first."""
    # The font Last Resort claims every character, and draws a box for each.
    usable = [font for font in fonts if font.style == "normal" and not font.name.startswith("Last Resort")]
    return sorted(usable, key=lambda font: (font.weight != _REGULAR_WEIGHT, "Sans" not in font.name, font.name))
