"""Splits a text into terms: words, runs of letters, and its two ends. Nothing here depends on the script."""

import functools
import re
import unicodedata

from gensim.parsing.porter import PorterStemmer

_END = 24  # characters; names that share more than this are told apart by their words
_PHRASE = 5  # words of the longest name that is looked for in a definition
_OPENING = 8  # words in which a definition usually gives its genus
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
_CAMEL_CASE = re.compile("(?<=[a-z]{2})(?=[A-Z][a-z])")
_SYNSET = re.compile(r"\.[nvasr]\.\d\d$")


class _Letters(dict):
    """For `str.translate`. The class \\w would cut Hindi and Thai words at their vowels, which are marks."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character)[0] not in "LMN":
            self[code] = " "
        else:  # where no spaces part the words, each character stands for one
            self[code] = f" {character} " if _UNSPACED.match(character) else character
        return self[code]


_LETTERS = _Letters()
_stem = functools.lru_cache(1 << 16)(PorterStemmer().stem)  # joins English plurals, and leaves other scripts alone


def readable(name: str) -> str:
    """A name as one would write it in a sentence.

    >>> readable("sea_lion.n.01"), readable("ChildCare")
    ('sea lion', 'Child Care')
    """
    name = " ".join(_SYNSET.sub("", unicodedata.normalize("NFKC", name).strip()).replace("_", " ").split())
    return name if " " in name else _CAMEL_CASE.sub(" ", name)


def spelling(name: str) -> str:
    """Equal for two names only if they are the same name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def words(text: str) -> list[str]:
    return text.casefold().translate(_LETTERS).split() or text.split()  # a name may be all symbols


@functools.lru_cache(1 << 13)  # each text is split in several ways
def stems(text: str) -> list[str]:
    return list(map(_stem, words(text)))


def stems_and_pairs(text: str) -> list[str]:
    some = stems(text)
    return some + [f"{first} {second}" for first, second in zip(["^", *some], [*some, "$"], strict=True)]


def letter_runs(text: str) -> list[str]:
    return [run for word in words(text) for run in _runs(word)]


@functools.lru_cache(1 << 14)
def _runs(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[at : at + length] for length in (3, 4) for at in range(len(padded) - length + 1)]


def endings(text: str) -> list[str]:
    """In English, German or Chinese the kind of thing comes last."""
    joined = " " + " ".join(stems(text))
    return [joined[-length:] for length in range(2, min(len(joined), _END) + 1)]


def beginnings(text: str) -> list[str]:
    """In French or Arabic, and in a code, it comes first."""
    joined = " ".join(stems(text)) + " "
    return [joined[:length] for length in range(2, min(len(joined), _END) + 1)]


def opening(text: str) -> list[str]:
    return stems(text)[:_OPENING]


def whole(text: str) -> list[str]:
    return [" ".join(stems(text))]


def last_words(text: str) -> list[str]:
    some = stems(text)
    return [" ".join(some[-length:]) for length in range(1, _PHRASE + 1)]


def first_words(text: str) -> list[str]:
    some = stems(text)
    return [" ".join(some[:length]) for length in range(1, 2 * _OPENING + 1)]


def phrases(text: str) -> dict[str, float]:
    """Each run of words, with a weight that falls from 1 the later it first comes."""
    some = stems(text)
    return {
        " ".join(some[at : at + length]): 1 / (1 + at / _PHRASE)
        for at in reversed(range(len(some)))
        for length in range(1, _PHRASE + 1)
    }
