"""The command loses neither a run nor a file, whatever happens to its streams, its output or its input."""

import http.server
import io
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
import smart_open

from gensim_hyperbolic import (
    HyperbolicWord2Vec,
    LexicalEntailmentEvaluation,
    PoincareKeyedVectors,
    PoincareModel,
    PoincareRelations,
    read_relations,
)

from .text.topics import SENTENCES, as_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's shell, signals and devices")
PAIRS = "dog\tmammal\ncat\tmammal\n"
PROGRAM = f"{sys.executable} -m gensim_hyperbolic"


@pytest.fixture(autouse=True)
def files(command):
    Path("p.tsv").write_text(PAIRS)
    Path("text").write_text(as_text(SENTENCES))
    PoincareModel([("犬", "mammal"), ("cat", "mammal")], size=2).train().save("m")


def shell(line):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", line.replace("GH", PROGRAM)], capture_output=True, check=False
    )
    assert b"Traceback" not in done.stderr
    assert b"Exception ignored" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("line", "added"),
    [
        ("GH relations p.tsv -o /dev/stdout >> log", PAIRS),
        ("GH relations - -o - < p.tsv >> log", PAIRS),
        ("ln -s /dev/fd/3 link; cat p.tsv | GH relations - -o link 3>> log", PAIRS),
        ("cat m | GH export - --format tsv -o - >> log", "key\tx0\tx1\n犬\t"),
    ],
)
def test_a_stream_is_appended_to_and_gets_only_the_file(line, added):
    Path("log").write_text("earlier\n")
    assert shell(line).returncode == 0
    assert Path("log").read_text().startswith("earlier\n" + added)
    assert "saved" not in Path("log").read_text()


def test_a_model_goes_through_a_pipe():
    assert shell("GH train p.tsv -o - | GH similar - dog -n 1").stdout.startswith(b"mammal\t")


@pytest.mark.parametrize(("ending", "status"), [("| true", 141), ("2>&1 | true", 141), (">&-", 0), ("> /dev/full", 1)])
def test_the_model_is_saved_whatever_becomes_of_stdout(ending, status):
    done = shell(f"GH train p.tsv -o out {ending}")
    assert (done.returncode, done.stderr.count(b"\n")) == (status, status == 1)
    assert len(PoincareModel.load("out").losses) == 10


def test_a_console_that_lacks_a_character_gets_its_escape():
    assert rb"\u72ac" in shell("PYTHONIOENCODING=cp1252 GH similar m mammal").stdout


@pytest.mark.parametrize("subcommand", ["train p.tsv", "words text"])
@pytest.mark.parametrize(
    "output", ["dangling", "loop", "n" * 300, "new/", "m.fake", "nothing://a/b", "http://127.0.0.1/m", ""]
)
def test_a_hopeless_output_is_refused_before_any_work(command, subcommand, output, monkeypatch):
    def missing_codec(*_, **__):
        raise ImportError("no codec for this")

    os.symlink("no/folder/m", "dangling")
    os.symlink("loop", "loop")
    monkeypatch.setitem(smart_open.compression._COMPRESSOR_REGISTRY, ".fake", missing_codec)
    before = sorted(os.listdir())
    status, printed, errors = command(*subcommand.split(), "-o", output)
    assert (status, printed, errors.count("\n")) == (1 if output else 2, "", 1)
    assert ".saving" not in errors
    assert sorted(os.listdir()) == before


def test_two_names_for_one_output_are_refused(command):
    assert "another output" in command("split", "wordnet:dog.n.01", "-o", "a", "--held-out", "./a")[2]


@pytest.mark.parametrize(
    ("subcommand", "stop", "output", "saved"),
    [
        ("train p.tsv", signal.SIGINT, "new", "new"),
        ("train p.tsv", signal.SIGTERM, "m", "rescued-2.model"),
        ("words text", signal.SIGINT, "m", "rescued-2.model"),
    ],
)
def test_a_stopped_run_is_saved_but_never_over_a_file(subcommand, stop, output, saved):
    Path("rescued-1.model").write_text("taken")
    before = Path("m").read_bytes()
    arguments = f"{PROGRAM} {subcommand} --epochs 100000000 -v -o {output}".split()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if "loss" in line)
        run.send_signal(stop)
        errors = run.stderr.read()
    assert (run.returncode, f"is saved as {saved}\n" in errors) == (130, True)
    assert (Path("m").read_bytes(), Path("rescued-1.model").read_text()) == (before, "taken")
    assert (PoincareModel if "train" in subcommand else HyperbolicWord2Vec).load(saved).losses


def test_a_run_whose_save_fails_is_kept_elsewhere(command):
    status, _, errors = command("train", "p.tsv", "-o", "/dev/full")
    assert (status, "is saved as rescued-1.model" in errors, "No space" in errors) == (1, True, True)
    assert PoincareModel.load("rescued-1.model").kv.is_a("dog", "mammal") > 0.5


@pytest.mark.parametrize(("free_folders", "note"), [(["spare"], "spare/rescued-1.model"), ([], "could not be saved")])
def test_a_full_disk_keeps_the_earlier_model_and_gets_no_empty_files(command, monkeypatch, free_folders, note):
    def save_if_there_is_room(model, path):
        if Path(path).parent.name not in free_folders:
            raise OSError("No space left on device")
        Path(path).write_text("trained")

    Path("spare").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", "spare")
    monkeypatch.setattr(PoincareModel, "save", save_if_there_is_room)
    before = Path("m").read_bytes()
    status, _, errors = command("train", "p.tsv", "-o", "m")
    assert (status, note in errors, "No space" in errors) == (1, True, True)
    assert Path("m").read_bytes() == before
    assert [path.parent.name for path in Path().rglob("rescued-*")] == free_folders


RDF_XML = "<?xml version='1.0'?>\n<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\n"
READERS = {
    "pairs": (read_relations, lambda: "".join(f"n{node}\tn{node // 2}\n" for node in range(30_000)).encode()),
    "rdf": (read_relations, lambda: (RDF_XML + "".join(f"<!-- {n} -->\n" for n in range(30_000))).encode()),
    "streamed": (
        lambda path: list(PoincareRelations(path)),
        lambda: "".join(f"{n}a\tb\n" for n in range(900)).encode(),
    ),
    "model": (PoincareModel.load, lambda: Path("m").read_bytes()),
    "word2vec": (
        PoincareKeyedVectors.load_word2vec_format,
        lambda: b"900 1\n" + b"".join(b"%d 0.%d\n" % (n, n) for n in range(900)),
    ),
    "corpus": (lambda path: HyperbolicWord2Vec(corpus_file=path), lambda: Path("text").read_bytes()),
    "ratings": (
        LexicalEntailmentEvaluation,
        lambda: b"WORD1 WORD2 AVG_SCORE\n" + b"".join(b"a b %d\n" % n for n in range(900)),
    ),
}


@pytest.mark.parametrize("extension", [".gz", ".bz2", ".xz"])
@pytest.mark.parametrize("reader", READERS)
def test_a_damaged_archive_is_named_by_every_reader(reader, extension):
    (read, content), path = READERS[reader], Path("file" + extension)
    with smart_open.open(path, "wb") as file:
        file.write(content())
    whole = path.read_bytes()
    for broken in (whole[: len(whole) * 9 // 10], whole[:12] + bytes(20) + whole[32:]):
        path.write_bytes(broken)
        with pytest.raises(ValueError, match=f"^{path} is truncated or damaged"):
            read(str(path))


@pytest.mark.parametrize("reader", READERS)
def test_a_download_that_is_cut_short_is_named_by_every_reader(reader, monkeypatch):
    pytest.importorskip("requests")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    read, content = READERS[reader][0], READERS[reader][1]()

    class HangsUp(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(content))
            self.wfile.write(content[: len(content) * 9 // 10])

    with http.server.HTTPServer(("127.0.0.1", 0), HangsUp) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            with pytest.raises(ValueError, match=r"/file .*cut short") as caught:
                read(f"http://me:secret@127.0.0.1:{server.server_port}/file")
        finally:
            server.shutdown()
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("name", ["absent", "absent.gz"])
@pytest.mark.parametrize("reader", READERS)
def test_a_missing_file_is_not_called_damaged(reader, name):
    read, _ = READERS[reader]
    with pytest.raises(FileNotFoundError):
        read(name)


def test_a_fault_in_a_streamed_file_is_not_taken_for_an_empty_one():
    Path("old.tsv").write_bytes("élan\tmammal\n".encode("cp1252"))
    with pytest.raises(ValueError, match="encoding="):
        list(PoincareRelations("old.tsv"))


def test_the_command_shows_no_secret_of_its_output(command, monkeypatch):
    monkeypatch.setattr("smart_open.parse_uri", lambda uri: None)
    monkeypatch.setattr("smart_open.open", lambda *_, **__: io.BytesIO())
    status, output, errors = command("train", "wordnet:feline.n.01", "-o", "ftp://me:secret@127.0.0.1/m")
    assert status == 0
    assert "saved: ftp://127.0.0.1/m" in output
    assert "secret" not in output + errors


def test_a_run_is_rescued_beside_its_output_when_there_is_no_temporary_folder(command, monkeypatch):
    def no_folder():
        raise FileNotFoundError("No usable temporary directory found")

    def train_and_stop(model, *_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(tempfile, "gettempdir", no_folder)
    monkeypatch.setattr(PoincareModel, "train", train_and_stop)
    before = Path("m").read_bytes()
    _, _, errors = command("train", "p.tsv", "-o", "m")
    assert "rescued-1.model" in errors
    assert "dog" in PoincareModel.load("rescued-1.model").kv
    assert Path("m").read_bytes() == before
