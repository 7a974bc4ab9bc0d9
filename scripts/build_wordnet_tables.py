"""Rebuild gensim_hyperbolic/data from a WordNet 3.0 database, such as Debian's `wordnet-base`, through nltk.

    python scripts/build_wordnet_tables.py /usr/share/wordnet

For nouns and for verbs it writes two tab-separated tables, which name a synset by its row in the first:
synsets (name, lexicographer file, hypernyms) and words (lemma, senses in WordNet's order).
"""

import argparse
import gzip
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

DATA = Path(__file__).parents[1] / "gensim_hyperbolic" / "data"
NOUN_FILES = (
    "Tops act animal artifact attribute body cognition communication event feeling food group location motive object "
    "person phenomenon plant possession process quantity relation shape state substance time"
)
VERB_FILES = (
    "body change cognition communication competition consumption contact creation emotion motion perception "
    "possession social stative weather"
)
LEXNAMES = [
    *["adj.all", "adj.pert", "adv.all"],
    *[f"noun.{name}" for name in NOUN_FILES.split()],
    *[f"verb.{name}" for name in VERB_FILES.split()],
    "adj.ppl",
]


class BareReader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping between versions, which wants a download."""


def open_database(database: Path, scratch: Path) -> WordNetCorpusReader:
    """Debian leaves out the list of lexicographer files, so read a copy that has it."""
    shutil.copytree(database, scratch, dirs_exist_ok=True)
    (scratch / "lexnames").write_text("".join(f"{number:02}\t{name}\t0\n" for number, name in enumerate(LEXNAMES)))
    nltk.data.path.append(str(scratch))
    return BareReader(str(scratch), None)


def write_table(name: str, rows: Iterable[Iterable[str]]) -> None:
    text = "".join("\t".join(row) + "\n" for row in rows)
    (DATA / f"{name}.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def write_tables(reader: WordNetCorpusReader, pos: str) -> None:
    synsets = list(reader.all_synsets(pos))
    row_of = {synset: row for row, synset in enumerate(synsets)}

    def hypernyms(synset: nltk.corpus.reader.Synset) -> str:
        return " ".join(map(str, sorted(row_of[above] for above in synset.hypernyms() + synset.instance_hypernyms())))

    def senses(word: str) -> str:
        return " ".join(dict.fromkeys(str(row_of[lemma.synset()]) for lemma in reader.lemmas(word, pos)))

    write_table(f"synsets_{pos}", ((synset.name(), synset.lexname(), hypernyms(synset)) for synset in synsets))
    write_table(f"words_{pos}", ((word, senses(word)) for word in sorted(reader.all_lemma_names(pos))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database", type=Path, help="the folder that holds data.noun")
    with tempfile.TemporaryDirectory() as folder:
        wordnet = open_database(parser.parse_args().database, Path(folder))
        for part_of_speech in "nv":
            write_tables(wordnet, part_of_speech)
