"""Streams a corpus in pieces of bounded length, however long its sentences or lines are."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import smart_open

from ...core.checks import brief
from ...core.files import local_path, naming_damage

LONGEST_PIECE = 20_000  # tokens; a longer sentence is cut, and no window spans the cut
_LONGEST_READ = 2 * LONGEST_PIECE  # characters, since each token but the last has a space after it
_SHAPE = "a list of sentences, each a list of tokens, such as [['a', 'dog'], ['a', 'cat']]"


class TextFile:
    """A UTF-8 file with a sentence on each line, and white space between tokens."""

    def __init__(self, path: Any) -> None:
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"corpus_file must be a path or a URI, not {brief(path)}")
        local = local_path(path)
        self.name = local or os.fspath(path)
        if local and os.path.exists(local) and not os.path.isfile(local):
            raise ValueError(f"{local} is a folder or a pipe; the corpus is read several times, and must be a file")

    def __iter__(self) -> Iterator[list[str]]:
        try:
            with naming_damage(self.name), smart_open.open(self.name, encoding="utf-8-sig", newline=None) as file:
                unfinished = ""
                while part := file.readline(_LONGEST_READ):
                    if "\0" in part:
                        raise ValueError(f"{self.name} holds a NUL character; it is binary, or not UTF-8 text")
                    tokens = (unfinished + part).split()
                    unfinished = "" if part[-1].isspace() or len(part) < _LONGEST_READ else tokens.pop()
                    if len(unfinished) > _LONGEST_READ:
                        raise ValueError(f"{self.name} needs spaces between its tokens: {brief(unfinished)}")
                    yield tokens
                yield unfinished.split()
        except UnicodeError:
            raise ValueError(f"{self.name} is not UTF-8 text; save it as UTF-8") from None


class Corpus:
    """Sentences in memory or in a stream, or a file: exactly one of the two."""

    def __init__(self, sentences: Any, corpus_file: Any) -> None:
        if (sentences is None) == (corpus_file is None):
            raise ValueError("give either sentences or corpus_file" + ", not both" * (sentences is not None))
        if isinstance(sentences, str | bytes | os.PathLike):
            raise ValueError(f"sentences must be {_SHAPE}, not {brief(sentences)}; name a file with corpus_file=")
        if isinstance(sentences, Iterator):
            raise ValueError(
                "the sentences are read several times, and a generator or other iterator only once; "
                "pass a list, an object whose __iter__ starts again, or corpus_file="
            )
        if sentences is not None and (not isinstance(sentences, Iterable) or isinstance(sentences, Set | Mapping)):
            raise ValueError(f"sentences must be {_SHAPE}, not {brief(sentences)}")
        self._sentences = TextFile(corpus_file) if sentences is None else sentences
        self.name = self._sentences.name if isinstance(self._sentences, TextFile) else "the corpus"
        self.sentence_count = 0  # in the last whole pass, empty ones aside

    def batches(self) -> Iterator[tuple[list[Any], list[int]]]:
        """One pass, as runs of about LONGEST_PIECE tokens, each with the positions at which its sentences end."""
        tokens: list[Any] = []
        ends: list[int] = []
        for piece in self._pieces():
            tokens.extend(piece)
            ends.append(len(tokens))
            if len(tokens) >= LONGEST_PIECE:
                yield tokens, ends
                tokens, ends = [], []
        if tokens:
            yield tokens, ends

    def _pieces(self) -> Iterator[Sequence[Any]]:
        count = 0
        for number, sentence in enumerate(self._sentences, 1):
            tokens = sentence if type(sentence) is list else _as_tokens(sentence, number)
            count += bool(tokens)
            if len(tokens) > LONGEST_PIECE:
                yield from (tokens[start : start + LONGEST_PIECE] for start in range(0, len(tokens), LONGEST_PIECE))
            elif tokens:
                yield tokens
        if self.sentence_count and not count:
            raise ValueError("the sentences were gone on a second reading; their __iter__ must start again each time")
        if not count:
            raise ValueError(f"{self.name} is empty: it holds no tokens")
        self.sentence_count = count


def _as_tokens(sentence: Any, number: int) -> list[Any]:
    if isinstance(sentence, str | bytes):
        raise ValueError(f"sentence {number} is a string, not a list of tokens: {brief(sentence)}; split it first")
    tokens = sentence.tolist() if hasattr(sentence, "tolist") else sentence  # NumPy and pandas
    if not isinstance(tokens, Sequence):
        raise ValueError(f"sentence {number} is not a list of tokens: {brief(sentence)}")
    return list(tokens)
