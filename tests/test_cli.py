import inspect
import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gensim_hyperbolic import (
    HyperbolicWord2Vec,
    PoincareKeyedVectors,
    PoincareModel,
    cooccurrence_relations,
    read_relations,
)
from gensim_hyperbolic.cli import build_parser

TABLE = "code,parent,label\n01,,Animals\n02,01,Dogs\n03,01,Cats\n04,02,Other\n05,03,Other\n05,03,Other\n"


@pytest.fixture
def command(command, mammal_model):
    mammal_model.save("mammals.model")
    Path("codes.csv").write_text(TABLE)
    return command


def rows(output):
    return [line.split("\t") for line in output.splitlines()]


def test_train_says_what_it_read_and_how_well_it_did(command):
    status, output, errors = command("train", "codes.csv", "-o", "codes.model", "--size", 5)
    facts = dict(line.split(": ", 1) for line in output.splitlines())
    assert (status, errors) == (0, "")
    assert [facts[name] for name in ("nodes", "pairs", "closure", "roots", "depth")] == ["5", "4", "6", "1", "2"]
    assert "repeats (1)" in facts["dropped"]
    assert (facts["MAP"], facts["mean rank"]) == ("1.0000", "1.00")
    assert output.startswith(command("inspect", "codes.csv")[1].partition("\n\n")[0])
    assert PoincareModel.load("codes.model").size == 5


def test_a_big_graph_is_scored_on_a_sample_and_marked_so(command):
    assert "(sampled: 5,000 nodes)" in command("train", "wordnet:nouns", "--size", 3, "--epochs", 1)[1]


def test_labels_go_in_and_come_out(command):
    command("train", "codes.csv", "-o", "codes.model")
    key, _, label = rows(command("similar", "codes.model", "dogs", "-n", 1)[1])[0]
    assert (key, label) == ("01", "Animals")
    assert "'04', '05'" in command("similar", "codes.model", "Other")[2]


def test_questions(command, mammal_model):
    def ask(name, *arguments):
        return rows(command(name, "mammals.model", *arguments)[1])

    assert ask("similar", "dog.n.01") == [[key, f"{d:.4f}"] for key, d in mammal_model.kv.most_similar("dog.n.01")]
    assert float(ask("is-a", "dog.n.01", "mammal.n.01")[0][0]) > 0.8
    assert ask("likely-parents", "poodle.n.01")[0][0] == "dog.n.01"
    assert "mammal.n.01" in [row[0] for row in ask("likely-ancestors", "dog.n.01", "-n", 4)]
    assert ask("hierarchy", "parents", "dog.n.01") == [["canine.n.02"]]
    assert [row[:2] for row in ask("missing-links", "-n", 3)] == [
        list(link[:2]) for link in mammal_model.missing_links(topn=3)
    ]
    assert ask("doubtful-links", "dog.n.01")[0][:2] == ["dog.n.01", "canine.n.02"]


def test_keys_that_are_not_plain_text(command):
    PoincareModel([(7, "a\tb\n\x1b[2J"), (b"x", "a\tb\n\x1b[2J")]).train().save("odd.model")
    for key in ("7", "x"):
        assert rows(command("similar", "odd.model", key, "-n", 1)[1])[0][0] == r"a\tb\n\x1b[2J"


def test_relations_split_train_evaluate(command, mammals):
    command("relations", "wordnet:mammal.n.01", "-o", "all.tsv.gz")
    assert list(read_relations("all.tsv.gz")) == list(mammals)
    assert "pairs: 1,182" in command("relations", "wordnet:mammal.n.01", "--no-closure", "-o", "direct.tsv")[1]
    command("split", "direct.tsv", "-o", "train.tsv", "--held-out", "held.tsv")
    command("train", "train.tsv", "-o", "part.model", "--size", 10)
    assert "implied share: 0." in command("evaluate", "part.model", "--held-out", "held.tsv")[1]
    assert command("evaluate", "mammals.model") == command("evaluate", "mammals.model", "direct.tsv")
    Path("rated.txt").write_text("WORD1 WORD2 AVG_SCORE\ndog mammal 6\ndog whale 0\ncar bus 1\n")
    assert "covered: 2" in command("evaluate", "mammals.model", "--hyperlex", "rated.txt")[1]


def test_evaluate_uses_the_models_own_graph_options(command):
    Path("ring.txt").write_text("".join(f"n{node}\tn{node + 1}\n" for node in range(30)))
    command("train", "ring.txt", "--undirected", "-o", "ring.model")
    assert "MAP: 1.0000" in command("evaluate", "ring.model")[1]


def test_export(command, mammal_model):
    command("export", "mammals.model", "-o", "vectors.txt")
    assert np.array_equal(PoincareKeyedVectors.load_word2vec_format("vectors.txt").vectors, mammal_model.kv.vectors)
    command("export", "mammals.model", "-o", "vectors.tsv", "--coordinates", "tangent")
    table = np.loadtxt("vectors.tsv", delimiter="\t", skiprows=1, usecols=range(1, 11))
    assert np.array_equal(table, mammal_model.kv.coordinates("tangent"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train missing.tsv -o mammals.model", "missing.tsv"),
        ("train mammals.model", "mammals.model"),
        ("train codes.csv --size 0 -o mammals.model", "size"),
        ("train codes.csv --size ten", "--size"),
        ("train codes.csv --child nothing -o mammals.model", "nothing"),
        ("train codes.csv -o codes.csv", "also the input"),
        ("train codes.csv -o no/folder/model", "folder does not exist"),
        ("train wordnet:mamal.n.01", "mammal.n.01"),
        ("inspect codes.csv --closure-limit 2", "--no-closure"),
        ("similar mammals.model dog", "dog.n.01"),
        ("similar codes.csv dog", "not a saved model"),
        ("export mammals.model -o out.txt --coordinates klein", "--format tsv"),
        ("", "COMMAND"),
    ],
)
def test_errors_are_one_line_and_lose_nothing(command, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, errors = command(*arguments.split())
    assert status
    assert message in errors
    assert errors.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_warnings_are_one_line(command):
    Path("down.tsv").write_text("".join(f"n{node // 3}\tn{node}\n" for node in range(1, 27)))
    status, _, errors = command("inspect", "down.tsv")
    assert (status, errors.count("\n")) == (0, 1)
    assert "--directed" in errors


def test_a_terminal_gets_a_progress_bar(command, monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda self: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    command("train", "codes.csv")
    assert "0/10" in terminal.getvalue()


def test_the_module_runs_and_sets_its_exit_status():
    done = subprocess.run(
        [sys.executable, "-m", "gensim_hyperbolic", "inspect", "none"], capture_output=True, check=False
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_inspect_shows_the_top_of_the_tree(command):
    Path("shop.csv").write_text(
        "Code,Name\n1,Home\n1.1,Pots\n1.2,\x1b[0m\n1.2.1,Deep\n" + "".join(f"1.{n},x\n" for n in (3, 4, 5))
    )
    status, output, errors = command("inspect", "shop.csv", "--code", "code")
    assert (status, errors) == (0, "")
    assert output.partition("\n\n")[2].splitlines() == [
        "Home [1] (6 below)",
        "  \\x1b[0m [1.2] (1 below)",
        "    Deep [1.2.1]",
        "  Pots [1.1]",
        "  x [1.3]",
        "  ... and 2 more",
    ]


def test_the_command_has_every_option_of_the_reader(command):
    usage = command("inspect", "--help")[1]
    options = list(inspect.signature(read_relations).parameters)[1:]
    assert [name for name in options if not re.search(rf"--{name.replace('relations', 'relation')}\b", usage)] == []


def subcommands():
    (commands,) = build_parser()._subparsers._group_actions
    return commands.choices


@pytest.mark.parametrize("name", subcommands())
def test_every_argument_has_help(command, name):
    assert [action.dest for action in subcommands()[name]._actions if not action.help] == []
    assert command(name, "--help")[0] == 0


@pytest.mark.parametrize(
    ("name", "function", "options"),
    [
        ("train", PoincareModel, "size seed geometry method alpha closure_limit"),
        ("words", HyperbolicWord2Vec, "epochs alpha negative seed window min_count sample"),
        ("words", cooccurrence_relations, "window min_count neighbours max_pairs"),
    ],
)
def test_the_help_gives_the_defaults_of_the_library(name, function, options):
    helps = {action.dest: action.help for action in subcommands()[name]._actions}
    for option in options.split():
        default = inspect.signature(function).parameters[option].default
        shown = re.search(r"\(default: ([^,)]+)", helps[option])[1]
        assert type(default)(shown) == default, option


def test_the_flags_that_an_error_shows_read_the_file(command):
    Path("shop.csv").write_text("Level 1,Level 2,Level 3\nHome,Pots,Woks\nHome,Pots,Pans\n")
    flags = shlex.split(command("inspect", "shop.csv")[2].rpartition(", or ")[2])
    assert "pairs: 3" in command("inspect", "shop.csv", *flags)[1]
    assert command("inspect", "shop.csv", "--levels", "0,1,2") == command("inspect", "shop.csv", *flags)


def test_where_chooses_rows(command):
    Path("links.csv").write_text("child,relation,parent\nb,is_a,a\nc,is_a,b\nc,part_of,d\nc,has,e\n")
    assert command("inspect", "links.csv")[2].rstrip().endswith(", or --where relation=is_a")
    assert "pairs: 3" in command("inspect", "links.csv", "--where", "relation=is_a", "--where", "1=part_of")[1]
    assert "as in relation=is_a" in command("inspect", "links.csv", "--where", "is_a")[2]


def test_related(command, mammal_model):
    mammal_model.save("m.model")
    rows = command(
        "related", "m.model", "pug.n.01", "--under", "feline.n.01", "--exclude", "cat.n.01", "--measure", "shared_depth"
    )[1]
    among = mammal_model.hierarchy.subtree("feline.n.01")
    expected = mammal_model.kv.most_related("pug.n.01", measure="shared_depth", among=among, exclude="cat.n.01")
    assert rows.splitlines() == [f"{key}\t{score:.4f}" for key, score in expected]


def test_export_says_what_float32_would_lose(command):
    command("train", "wordnet:mammal.n.01", "-o", "far.model", "--size", 5)
    assert "--epsilon 4e-3 --dtype float32" in command("export", "far.model", "-o", "far.tsv")[2]
    command("train", "wordnet:mammal.n.01", "-o", "near.model", "--size", 5, "--epsilon", 4e-3, "--dtype", "float32")
    assert command("export", "near.model", "-o", "near.bin", "--format", "word2vec-binary")[::2] == (0, "")
