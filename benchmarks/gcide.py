"""Turns Debian's dict-gcide into a corpus: a paragraph on each line, in lower-case words with spaces between."""

import argparse
import gzip
import re
from collections.abc import Iterator
from pathlib import Path

DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")

_ACCENTED = re.compile(r"(?<=[A-Za-z])\[[\"'`^=~.,]([A-Za-z]{1,2})\]|\[(ae|oe|AE)\]")  # as in a["e]rial
_PRONUNCIATION = re.compile(r"\\[^\\]*\\( \([^()]*\))?")
_BRACKETED = re.compile(r"\[[^\[\]]*\]")  # etymologies and sources
_AUTHOR = re.compile(r"--[A-Z][\w.' ]*")
_WORD = re.compile(r"[a-z]{2,}|\ba(?= )")  # other single letters are abbreviations


def paragraphs(dictionary: Path = DICTIONARY) -> Iterator[list[str]]:
    """Yield the words of each paragraph that has at least two."""
    if not dictionary.exists():
        raise SystemExit(f"{dictionary} is missing: install Debian's dict-gcide")
    text = gzip.decompress(dictionary.read_bytes()).decode("latin-1")
    for paragraph in text.split("\n\n"):
        words = _words(paragraph)
        if len(words) > 1:
            yield words


def _words(paragraph: str) -> list[str]:
    text = " ".join(paragraph.split())
    text = _ACCENTED.sub(r"\1\2", text)  # the group that did not match is empty
    text = _PRONUNCIATION.sub(" ", text)
    for _ in range(2):  # brackets may hold brackets
        text = _BRACKETED.sub(" ", text)
    text = _AUTHOR.sub(" ", text)
    return _WORD.findall(text.lower())


def write_corpus(path: Path, dictionary: Path = DICTIONARY) -> int:
    """Write the corpus, and return its number of tokens."""
    sentences = list(paragraphs(dictionary))
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), encoding="utf-8")
    return sum(len(words) for words in sentences)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--dictionary", type=Path, default=DICTIONARY)
    arguments = parser.parse_args()
    tokens = write_corpus(arguments.output, arguments.dictionary)
    print(f"{tokens:,} tokens")


if __name__ == "__main__":
    main()
