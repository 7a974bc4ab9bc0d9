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
    if not dictionary.exists():
        raise SystemExit(f"{dictionary} is missing: install Debian's dict-gcide")
    for paragraph in gzip.decompress(dictionary.read_bytes()).decode("latin-1").split("\n\n"):
        text = _ACCENTED.sub(lambda match: match[1] or match[2], " ".join(paragraph.split()))
        for noise in (_PRONUNCIATION, _BRACKETED, _BRACKETED, _AUTHOR):  # brackets may hold brackets
            text = noise.sub(" ", text)
        if len(words := _WORD.findall(text.lower())) > 1:
            yield words


def write_corpus(path: Path, dictionary: Path = DICTIONARY) -> int:
    """Write the corpus, and return its number of tokens."""
    sentences = list(paragraphs(dictionary))
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), encoding="utf-8")
    return sum(map(len, sentences))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--dictionary", type=Path, default=DICTIONARY)
    arguments = parser.parse_args()
    print(f"{write_corpus(arguments.output, arguments.dictionary):,} tokens")
