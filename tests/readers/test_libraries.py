"""The inner parts of other libraries that the readers rely on. pyproject.toml caps each library for this reason."""

import io

import pytest


def test_obonet_parses_one_line():
    """Its public reader loses the line numbers."""
    parse_tag_line = pytest.importorskip("obonet.read").parse_tag_line
    assert parse_tag_line(r'name: big \! dog {source="x"} ! a comment').value == r"big \! dog"


def test_dendropy_has_a_tokenizer_with_line_numbers():
    """Its public parser recurses, and so fails on a deep tree."""
    module = pytest.importorskip("dendropy.dataio.tokenizer")
    sets = {"uncaptured_delimiters": {"\n"}, "captured_delimiters": {","}, "quote_chars": {"'"}, "escape_chars": set()}
    tokenizer = module.Tokenizer(
        src=io.StringIO("a,[note]\n',''',\n'open"), comment_begin={"["}, comment_end={"]"}, capture_comments=False,
        escape_quote_by_doubling=True, preserve_unquoted_underscores=True, **sets,
    )  # fmt: skip
    assert [next(tokenizer) for _ in range(3)] == ["a", ",", ",'"]
    assert (tokenizer.is_token_quoted, tokenizer.token_line_num) == (True, 2)
    with pytest.raises(module.Tokenizer.UnterminatedQuoteError):
        list(tokenizer)


def test_rdflib_keeps_the_offset_of_a_syntax_error():
    """Its public line number grows each time that the parser backtracks."""
    turtle = "<a:a> <a:b> <a:c> .\n<a:a> no:b <a:c> ."
    with pytest.raises(SyntaxError) as caught:
        pytest.importorskip("rdflib").Graph().parse(data=turtle, format="turtle")
    assert turtle.count("\n", 0, caught.value._i) == 1
