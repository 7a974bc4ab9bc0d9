"""Streams a corpus in batches of bounded length, however long its sentences or lines are."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple, TextIO

import smart_open

from ...core.aliases import FilePath
from ...core.checks import brief
from ...core.files import local_path, naming_damage, openable, shown_name
from ...core.keys import Key

Sentences = Iterable[Iterable[Key]]

MAX_SENTENCE_LENGTH = 20_000  # tokens; a longer sentence is cut, and no window spans the cut
_MAX_READ = 2 * MAX_SENTENCE_LENGTH  # characters, since each token but the last has a space after it
_EXPECTED = "a list of sentences, each a list of tokens, such as [['a', 'dog'], ['a', 'cat']]"


class TextFile:
    """A UTF-8 file with a sentence on each line, and white space between tokens."""

    def __init__(self, path: object) -> None:
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"corpus_file must be a path or a URI, not {brief(path)}")
        local = local_path(path)
        if local and os.path.exists(local) and not os.path.isfile(local):
            raise ValueError(f"{local} is a folder or a pipe; the corpus is read several times, and must be a file")
        self._path = openable(path)
        self.name = shown_name(self._path)

    def __iter__(self) -> Iterator[list[str]]:
        try:
            with (
                naming_damage(self._path),
                smart_open.open(self._path, encoding="utf-8-sig", newline=None) as file,
            ):
                yield from self._split_lines(file)
        except UnicodeError:
            raise ValueError(f"{self.name} is not UTF-8 text; save it as UTF-8") from None

    def _split_lines(self, file: TextIO) -> Iterator[list[str]]:
        """Yield the tokens of each line. A very long line comes in several parts."""
        unfinished_token = ""
        for text in iter(lambda: file.readline(_MAX_READ), ""):
            if "\0" in text:
                raise ValueError(f"{self.name} holds a NUL character; it is binary, or not UTF-8 text")
            tokens = (unfinished_token + text).split()
            may_end_inside_token = len(text) == _MAX_READ and not text[-1].isspace()
            unfinished_token = tokens.pop() if may_end_inside_token else ""
            if len(unfinished_token) > _MAX_READ:
                raise ValueError(f"{self.name} needs spaces between its tokens: {brief(unfinished_token)}")
            yield tokens
        if unfinished_token:
            yield [unfinished_token]


class Batch(NamedTuple):
    """The tokens of several sentences, joined."""

    tokens: list[Key]
    sentence_ends: list[int]  # positions in `tokens`


class Corpus:
    """Sentences that can be read several times, given either as an iterable or as a file.

    Attributes:
        name: What to call the corpus in messages.
        sentence_count: The number of sentences, other than empty ones, in the last whole pass.
    """

    def __init__(self, sentences: Sentences | None, corpus_file: FilePath | None) -> None:
        if sentences is None and corpus_file is None:
            raise ValueError("give either sentences or corpus_file")
        if sentences is not None and corpus_file is not None:
            raise ValueError("give either sentences or corpus_file, not both")
        if sentences is None:
            sentences = TextFile(corpus_file)
        _check_sentences(sentences)
        self._sentences = sentences
        self.name = sentences.name if isinstance(sentences, TextFile) else "the corpus"
        self.sentence_count = 0

    def batches(self) -> Iterator[Batch]:
        """Make one pass, in batches of about `MAX_SENTENCE_LENGTH` tokens."""
        tokens: list[Key] = []
        sentence_ends: list[int] = []
        for sentence in self._bounded_sentences():
            tokens.extend(sentence)
            sentence_ends.append(len(tokens))
            if len(tokens) >= MAX_SENTENCE_LENGTH:
                yield Batch(tokens, sentence_ends)
                tokens = []
                sentence_ends = []
        if tokens:
            yield Batch(tokens, sentence_ends)

    def _bounded_sentences(self) -> Iterator[list[Key]]:
        """Yield the sentences that are not empty, with long ones cut into several."""
        count = 0
        for number, sentence in enumerate(self._sentences, start=1):
            tokens = sentence if type(sentence) is list else _as_list(sentence, number)
            if not tokens:
                continue
            count += 1
            if len(tokens) <= MAX_SENTENCE_LENGTH:
                yield tokens
            else:
                for start in range(0, len(tokens), MAX_SENTENCE_LENGTH):
                    yield tokens[start : start + MAX_SENTENCE_LENGTH]

        if count == 0 and self.sentence_count > 0:
            raise ValueError("the sentences were gone on a second reading; their __iter__ must start again each time")
        if count == 0:
            raise ValueError(f"{self.name} is empty: it holds no tokens")
        self.sentence_count = count


def _check_sentences(sentences: object) -> None:
    if isinstance(sentences, str | bytes | os.PathLike):
        shown = brief(shown_name(os.fsdecode(sentences)))  # a URI may hold a secret
        raise ValueError(f"sentences must be {_EXPECTED}, not {shown}; name a file with corpus_file=")
    if isinstance(sentences, Iterator):
        raise ValueError(
            "the sentences are read several times, and a generator or other iterator only once; "
            "pass a list, an object whose __iter__ starts again, or corpus_file="
        )
    if not isinstance(sentences, Iterable) or isinstance(sentences, Set | Mapping):
        raise ValueError(f"sentences must be {_EXPECTED}, not {brief(sentences)}")


def _as_list(sentence: object, number: int) -> list[Key]:
    if isinstance(sentence, str | bytes):
        raise ValueError(f"sentence {number} is a string, not a list of tokens: {brief(sentence)}; split it first")
    tokens = sentence.tolist() if hasattr(sentence, "tolist") else sentence  # NumPy and pandas
    if not isinstance(tokens, Sequence):
        raise ValueError(f"sentence {number} is not a list of tokens: {brief(sentence)}")
    return list(tokens)
