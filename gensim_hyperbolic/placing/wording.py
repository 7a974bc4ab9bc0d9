"""Splits a text into terms: words, runs of letters, and its two ends. Nothing here depends on the script."""

import functools
import re
import unicodedata

from gensim.parsing.porter import PorterStemmer

_MAX_END_LENGTH = 24  # characters; names that share more than this are told apart by their words
_MAX_PHRASE_WORDS = 5  # the longest name that is looked for in a definition
_OPENING_WORDS = 8  # a definition usually gives its genus within these
_UNSPACED_SCRIPT = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
)
_CAMEL_CASE_BREAK = re.compile("(?<=[a-z]{2})(?=[A-Z][a-z])")
_SYNSET_SUFFIX = re.compile(r"\.[nvasr]\.\d\d$")


class _WordBreaks(dict[int, str]):
    """A table for `str.translate` that puts spaces between words, filled as characters are met.

    The regular expression \\w would cut Hindi and Thai words at their vowels, which are marks.
    """

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character)[0] not in "LMN":  # letters, marks and numbers
            self[code] = " "
        elif _UNSPACED_SCRIPT.match(character):  # each character stands for a word
            self[code] = f" {character} "
        else:
            self[code] = character
        return self[code]


_WORD_BREAKS = _WordBreaks()
_stem = functools.lru_cache(1 << 16)(PorterStemmer().stem)  # it leaves other scripts alone


def readable(name: str) -> str:
    """Return a name as one would write it in a sentence.

    >>> readable("sea_lion.n.01"), readable("ChildCare")
    ('sea lion', 'Child Care')
    """
    name = unicodedata.normalize("NFKC", name).strip()
    name = _SYNSET_SUFFIX.sub("", name)
    name = " ".join(name.replace("_", " ").split())
    if " " in name:
        return name
    return _CAMEL_CASE_BREAK.sub(" ", name)


def spelling(name: str) -> str:
    """Return a form that is equal for two names that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def words(text: str) -> list[str]:
    """Return the words in lower case. A text that is all symbols is split at its spaces."""
    return text.casefold().translate(_WORD_BREAKS).split() or text.split()


@functools.lru_cache(1 << 13)  # each text is split in several ways
def stems(text: str) -> list[str]:
    return list(map(_stem, words(text)))


def stems_and_pairs(text: str) -> list[str]:
    """Return the stems and each two in a row, with ^ and $ for the ends of the text."""
    terms = stems(text)
    pairs = zip(["^", *terms], [*terms, "$"], strict=True)
    return terms + [f"{first} {second}" for first, second in pairs]


def letter_runs(text: str) -> list[str]:
    """Return the character 3-grams and 4-grams of each word."""
    return [run for word in words(text) for run in _runs_of_word(word)]


@functools.lru_cache(1 << 14)
def _runs_of_word(word: str) -> list[str]:
    padded = f" {word} "
    runs = []
    for length in (3, 4):
        runs += [padded[start : start + length] for start in range(len(padded) - length + 1)]
    return runs


def endings(text: str) -> list[str]:
    """Return the text's suffixes. In English, German or Chinese the kind of thing comes last."""
    joined = " " + " ".join(stems(text))
    longest = min(len(joined), _MAX_END_LENGTH)
    return [joined[-length:] for length in range(2, longest + 1)]


def beginnings(text: str) -> list[str]:
    """Return the text's prefixes. In French or Arabic, and in a code, the kind of thing comes first."""
    joined = " ".join(stems(text)) + " "
    longest = min(len(joined), _MAX_END_LENGTH)
    return [joined[:length] for length in range(2, longest + 1)]


def opening(text: str) -> list[str]:
    """Return the first few stems."""
    return stems(text)[:_OPENING_WORDS]


def whole(text: str) -> list[str]:
    """Return the text as a single term, which can match one of the phrases below."""
    return [" ".join(stems(text))]


def last_words(text: str) -> list[str]:
    """Return the phrases that end the text."""
    terms = stems(text)
    return [" ".join(terms[-length:]) for length in range(1, _MAX_PHRASE_WORDS + 1)]


def first_words(text: str) -> list[str]:
    """Return the phrases that begin the text."""
    terms = stems(text)
    return [" ".join(terms[:length]) for length in range(1, 2 * _OPENING_WORDS + 1)]


def phrases(text: str) -> dict[str, float]:
    """Return each run of words, with a weight that falls from 1 the later it first appears."""
    terms = stems(text)
    weights = {}
    for start in reversed(range(len(terms))):  # an earlier appearance overwrites a later one
        weight = 1 / (1 + start / _MAX_PHRASE_WORDS)
        for length in range(1, _MAX_PHRASE_WORDS + 1):
            weights[" ".join(terms[start : start + length])] = weight
    return weights
