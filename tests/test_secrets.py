"""No error, cause of an error or log line shows a URI's query or password."""

import functools
import http.server
import logging
import threading
import traceback
from pathlib import Path

import pytest
import smart_open
from gensim.models import poincare

from gensim_hyperbolic import (
    HyperbolicWord2Vec,
    LexicalEntailmentEvaluation,
    PoincareKeyedVectors,
    PoincareModel,
    PoincareRelations,
    read_relations,
)
from gensim_hyperbolic.core.files import shown_name

TOKEN = "hush"
PAIRS = [("dog", "mammal"), ("cat", "mammal")]
READERS = {
    "pairs": read_relations,
    "streamed": lambda uri: list(PoincareRelations(uri)),
    "model": PoincareModel.load,
    "mapped": lambda uri: PoincareModel.load(uri, mmap="r"),
    "safetensors": PoincareKeyedVectors.load_safetensors,
    "word2vec": PoincareKeyedVectors.load_word2vec_format,
    "binary": lambda uri: PoincareKeyedVectors.load_word2vec_format(uri, binary=True),
    "counts": lambda uri: PoincareKeyedVectors.load_word2vec_format("vectors.txt", fvocab=uri),
    "corpus": lambda uri: HyperbolicWord2Vec(corpus_file=uri),
    "ratings": LexicalEntailmentEvaluation,
}


class Files(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/moved"):
            self.send_response(302)
            self.send_header("Location", f"/absent?signature={TOKEN}2")
            self.end_headers()
        elif not self.path.startswith("/hangs-up"):
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def host(tmp_path, monkeypatch, caplog):
    """The address of a local server of the working folder. All is logged."""
    pytest.importorskip("requests")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    caplog.set_level(logging.DEBUG)
    Path("vectors.txt").write_text("1 1\ndog 0.5\n")
    Path("junk").write_bytes(b"\x80\x04\xff\0 one\n")
    Path("junk.gz").write_bytes(b"no archive")
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def all_text(error):
    """Return what an error and its causes show, whether or not Python would print those."""
    if error is None:
        return ""
    shown = "".join(traceback.format_exception_only(error)) + repr(error)
    return shown + all_text(error.__cause__) + all_text(error.__context__)


@pytest.mark.parametrize("reader", READERS)
def test_no_failed_read_shows_a_secret(host, reader, caplog):
    if reader == "safetensors":
        pytest.importorskip("safetensors")
    for name in ("absent", "moved", "hangs-up", "junk", "junk.gz"):
        with pytest.raises(ValueError) as caught:
            READERS[reader](f"http://me:{TOKEN}@{host}/{name}?a=b c/{TOKEN}&key={TOKEN}")
        assert TOKEN not in all_text(caught.value) + caplog.text
    assert reader == "mapped" or '"GET /junk' in caplog.text


def test_a_file_of_gensim_is_loaded_without_a_trace_of_the_secret(host, caplog):
    poincare.PoincareModel(PAIRS, negative=1).kv.save("old.kv")
    kv = PoincareKeyedVectors.load(f"http://{host}/old.kv?key={TOKEN}")
    kv.save("new.kv")
    assert "dog" in kv
    assert f"http://{host}/old.kv" in caplog.text
    assert TOKEN not in caplog.text + Path("new.kv").read_text("latin-1")
    with pytest.raises(ValueError, match=rf"^http://{host}/new\.kv holds a PoincareKeyedVectors"):
        PoincareModel.load(f"http://{host}/new.kv?key={TOKEN}")
    logging.getLogger("mine").info("/page?number=%d", 2)
    assert caplog.messages[-1] == "/page?number=2"


def test_no_failed_write_shows_a_secret(monkeypatch, caplog):
    def refuse(uri, mode, **_):
        try:
            raise ConnectionError(f"no answer from {uri}")
        except ConnectionError:
            logging.getLogger("smart_open.ftp").exception("Unable to connect")
            raise PermissionError(13, "Refused", uri) from None

    model = PoincareModel(PAIRS)
    append = functools.partial(model.kv.save_word2vec_format, append=True)
    monkeypatch.setattr(smart_open, "open", refuse)
    for write in (model.save, model.kv.save_tsv, model.train_data.save, append):
        with pytest.raises(PermissionError, match=r"ftp://127\.0\.0\.1/m'") as caught:
            write(f"ftp://me:{TOKEN}/{TOKEN}@127.0.0.1/m?key={TOKEN}")
        assert TOKEN not in all_text(caught.value) + caplog.text
    assert "no answer from ftp://127.0.0.1/m" in caplog.text


def test_the_command_shows_no_secret(host, command):
    PoincareModel(PAIRS, size=2).train().save("m")
    uri = f"http://me:{TOKEN}@{host}/m?key={TOKEN}"
    for arguments, status in [
        (["similar", "m", "dog", uri], 2),
        (["export", "m", "-o", uri], 1),
        (["export", "m", "-o", f"ftp://me:{TOKEN}#1@{host}/m", "--coordinates", "klein"], 1),
        (["plot", uri, "-o", "page.html"], 0),
    ]:
        result = command(*arguments)
        assert result[0] == status
        assert TOKEN not in str(result)
    assert f"key={TOKEN}" not in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("s3://key:se/cr+et@bucket/model", "s3://bucket/model"),
        ("ftp://me@mail.org:p@ss@host:21/model", "ftp://host:21/model"),
        ("ftp://me:wh?y@host/model", "ftp://host/model"),
        ("https://token@host/model?a=b@c", "https://host/model"),
        ("https://host:8080/v@2/model?at=1:2@3", "https://host:8080/v@2/model"),
        ("http://[::1]:80/v@2", "http://[::1]:80/v@2"),
        ("what?.model", "what?.model"),
    ],
)
def test_a_name_loses_its_secrets_and_no_more(uri, shown):
    assert shown_name(uri) == shown
