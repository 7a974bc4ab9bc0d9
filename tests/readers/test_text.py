"""What all files share: opening, decoding, limits and the choice of format."""

import bz2
import contextlib
import functools
import gzip
import http.server
import lzma
import os
import sys
import threading
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic.readers import FORMATS, read_relations
from gensim_hyperbolic.readers.text import LINE_LIMIT

TABLE = b"pug\tdog\ndog\tpet\n"
PAIRS = [("pug", "dog"), ("dog", "pet")]


@pytest.mark.parametrize(("extension", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_compression(read, refusal, extension, module):
    packed = module.compress(TABLE)
    assert list(read(packed, "a.tsv" + extension)) == PAIRS
    assert "compressed; give it the extension" in refusal(packed, "a.tsv")
    assert "cut short" in refusal(packed[:-9], "a.tsv" + extension)


def test_a_zip_archive_of_one_file(tmp_path, refusal):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("terms/a.obo", "[Term]\nid: X:2\nis_a: X:1\n")
    assert list(read_relations(tmp_path / "a.zip")) == [("X:2", "X:1")]
    assert "damaged" in refusal((tmp_path / "a.zip").read_bytes()[:-9], "cut.zip")
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("b.tsv", TABLE)
    assert "has 2 files" in refusal((tmp_path / "a.zip").read_bytes(), "two.zip")


def test_file_uri(write):
    assert list(read_relations(write(TABLE).as_uri())) == PAIRS


def test_http(write, monkeypatch):
    pytest.importorskip("requests")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=write(TABLE).parent)
    write(gzip.compress(TABLE), "data.tsv.gz")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            for name in ("data.txt", "data.tsv.gz"):
                assert list(read_relations(f"http://127.0.0.1:{server.server_port}/{name}")) == PAIRS
        finally:
            server.shutdown()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=(TABLE,), daemon=True).start()
    assert list(read_relations(tmp_path / "pipe")) == PAIRS


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_advice_is_tried_on_a_pipe_too(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    rows = "".join(f"{node // 2}\t{node}\n" for node in range(2, 20_002)).encode()
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=(rows,), daemon=True).start()
    with pytest.raises(ValueError, match=r"20,001 nodes, 20,000 pairs and 1 root.*parent=0"):
        read_relations(tmp_path / "pipe")


def test_what_is_no_file(tmp_path):
    with pytest.raises(ValueError, match="ab: there is no such file"):
        read_relations("ab")
    with pytest.raises(ValueError, match=r"^.{,200}$"):
        read_relations("a\tb\n" * 10_000)
    with pytest.raises(ValueError, match="is a folder"):
        read_relations(tmp_path)
    with pytest.raises(ValueError, match=r"^nowhere://host/a: "):
        read_relations("nowhere://me:secret@host/a?token=1")


def test_utf_16(read, refusal):
    content = TABLE.decode().encode("utf-16")
    assert "utf-16" in refusal(content)
    assert list(read(content, encoding="utf-16")) == PAIRS
    assert "--encoding" in refusal(TABLE + b"x", encoding="utf-16")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04\x14\x00", "save the table as CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "spreadsheet workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (b"#NEXUS\nbegin trees;", "Newick"),
    ],
)
def test_other_kinds_of_file(refusal, content, message):
    assert message in refusal(content)


def test_line_limit(read, refusal):
    assert len(read("a\tb\n" + "x" * (LINE_LIMIT - 2) + "\tb\n")) == 2
    assert "line 2: a line may have at most 1,000,000" in refusal("a\tb\n" + "x" * (LINE_LIMIT - 1) + "\tb\n")


@pytest.mark.parametrize("name", ["format", "encoding", "delimiter", "header"])
def test_bad_option_values(read, name):
    with pytest.raises(ValueError, match=f"^{name}.*'nonsense'"):
        read(TABLE, **{name: "nonsense"})


def test_a_missing_library_names_its_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[yaml\]"'):
        read("a: [b]\n", "a.yaml")


PIECES = [
    *"ab1 \t\n\n,;\"#>()':[]-\\",
    " > ",
    "child",
    "parent",
    "weight",
    "[Term]\n",
    "id: ",
    "is_a: ",
    "@prefix : <x:> .",
]


@settings(derandomize=True, max_examples=800, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from([None, None, *FORMATS]),
)
def test_any_text_gives_pairs_or_a_message(tmp_path_factory, content, format):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(content)
    with contextlib.suppress(ImportError):
        try:
            relations = read_relations(path, format=format)
        except ValueError as error:
            assert str(error).startswith(str(path)) and "\n" not in str(error)
        else:
            assert relations and all(isinstance(key, str) and key for key in relations.nodes)
