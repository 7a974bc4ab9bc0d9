"""Rebuild gensim_hyperbolic/data from a WordNet 3.0 database, such as Debian's `wordnet-base`, through nltk.

    python scripts/build_wordnet_tables.py /usr/share/wordnet

It writes two tab-separated tables for nouns, and two for verbs. The table of synsets has each one's name, lexicographer
file and hypernyms. The table of words has each lemma and its senses, in WordNet's order. Both refer to a synset by its
row in the first table.
"""

import argparse
import gzip
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader

DATA = Path(__file__).parents[1] / "gensim_hyperbolic" / "data"
NOUN_FILES = (
    "Tops act animal artifact attribute body cognition communication event feeling food group location motive object "
    "person phenomenon plant possession process quantity relation shape state substance time"
)
VERB_FILES = (
    "body change cognition communication competition consumption contact creation emotion motion perception "
    "possession social stative weather"
)
LEXNAMES = [  # the lexicographer files, in the order of their numbers
    *["adj.all", "adj.pert", "adv.all"],
    *[f"noun.{name}" for name in NOUN_FILES.split()],
    *[f"verb.{name}" for name in VERB_FILES.split()],
    "adj.ppl",
]


class BareReader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping between versions, which wants a download."""


def open_database(database: Path, scratch: Path) -> WordNetCorpusReader:
    """Return a reader for a copy of the database in `scratch`.

    The copy gets the list of lexicographer files, which nltk needs and Debian leaves out.
    """
    shutil.copytree(database, scratch, dirs_exist_ok=True)
    lines = [f"{number:02}\t{name}\t0\n" for number, name in enumerate(LEXNAMES)]
    (scratch / "lexnames").write_text("".join(lines))
    nltk.data.path.append(str(scratch))
    return BareReader(str(scratch), None)


def write_table(name: str, rows: Iterable[Iterable[str]]) -> None:
    text = "".join("\t".join(row) + "\n" for row in rows)
    compressed = gzip.compress(text.encode(), mtime=0)  # without a time, each run gives the same bytes
    (DATA / f"{name}.tsv.gz").write_bytes(compressed)


def write_tables(reader: WordNetCorpusReader, pos: str) -> None:
    """Write the tables of synsets and of words for one part of speech."""
    synsets = list(reader.all_synsets(pos))
    row_of = {synset: row for row, synset in enumerate(synsets)}

    def hypernym_cell(synset: Synset) -> str:
        hypernyms = synset.hypernyms() + synset.instance_hypernyms()
        rows = sorted(row_of[hypernym] for hypernym in hypernyms)
        return " ".join(map(str, rows))

    def sense_cell(word: str) -> str:
        rows = [row_of[lemma.synset()] for lemma in reader.lemmas(word, pos)]
        distinct_rows = dict.fromkeys(rows)
        return " ".join(map(str, distinct_rows))

    write_table(f"synsets_{pos}", [(synset.name(), synset.lexname(), hypernym_cell(synset)) for synset in synsets])
    words = sorted(reader.all_lemma_names(pos))
    write_table(f"words_{pos}", [(word, sense_cell(word)) for word in words])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database", type=Path, help="the folder that holds data.noun")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        reader = open_database(arguments.database, Path(folder))
        write_tables(reader, pos="n")
        write_tables(reader, pos="v")


if __name__ == "__main__":
    main()
