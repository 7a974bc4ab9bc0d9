"""`match` ranks annotated sets, such as diseases, for one query or for a file of them."""

import argparse
import functools
import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import cast

from tqdm import tqdm

from ..core.checks import brief, whole_number
from ..core.files import STDIN, shown_name
from ..core.keys import Key, key_text
from ..keyedvectors import BestMatchSimilarity, PoincareKeyedVectors
from ..keyedvectors.names import Resolver
from ..keyedvectors.sets import BestSets
from ..placing import sheets
from ..readers.annotations import Annotations, read_annotations
from ..readers.annotations.opening import ANNOTATION_FORMATS, checked_options
from ..readers.annotations.queries import read_queries, typed_terms
from ..readers.annotations.records import left_out_note
from ..readers.text import open_text
from . import inputs
from .console import print_facts, printable, say
from .outputs import check_output
from .parsing import Commands, add_command

logger = logging.getLogger(__name__)

_DETAILS = """
The result is a table with a row for each of a query's best sets. Its column 'reasons' has each term of the query: alone
if the set has that very term, or else with its best match in the set and how far that covers it, from 0 to 1.
"""
_QUERIES_DETAILS = """
The file is a table of names and terms, like the annotations. Or each line is a query, with only its terms.
"""
_READER_OPTIONS = {
    "item": "the column of the names, by its heading or its position from 0",
    "terms": "the column of the terms",
    "separator": "the text between the terms of one cell, or '' if each cell is one term",
    "format": f"the file's format: {', '.join(ANNOTATION_FORMATS)}",
    "delimiter": "the character between cells, or tab or space",
    "sheet": "a workbook's sheet, by its name or its position from 0",
    "encoding": "the text encoding (default: UTF-8)",
}
_HEADER = ("query", "rank", "name", "label", "score", "reasons")
_LEAST_COVER = 1 / 3  # below this, two terms share only a top branch such as an organ system, which is no reason
_LOGGED_EVERY = 100  # queries


def register(commands: Commands) -> None:
    summary = "rank annotated sets, such as diseases or proteins, by how well they match a query of terms"
    parser = add_command(commands, "match", _match, summary, _DETAILS)
    inputs.add_model(parser)
    parser.add_argument(
        "annotations",
        type=inputs.input_path,
        metavar="ANNOTATIONS",
        help="a GAF, HPOA or GMT file, or a table of items and their terms",
    )
    queries = parser.add_mutually_exclusive_group(required=True)
    queries.add_argument(
        "-q",
        "--query",
        nargs="+",
        action="extend",
        metavar="TERM",
        help="the terms of one query, by any of their names",
    )
    queries.add_argument("--queries", type=inputs.input_path, metavar="FILE", help="a file of queries")
    parser.add_argument(
        "-n", "--topn", type=int, default=10, metavar="N", help="the number of sets for a query (default: 10)"
    )
    parser.add_argument(
        "--aspect", action="append", help="use only annotations of this aspect, such as P; may be repeated"
    )
    parser.add_argument(
        "--prefix", action="append", help="use only the sets whose names start so, such as OMIM:; may be repeated"
    )
    inputs.add_output(
        parser,
        "TABLE",
        required=False,
        help="write the table as .csv or .tsv, in place of printing it; a cell that would be a formula gets an "
        "apostrophe",
    )
    _add_reader_options(parser, "reading the annotations", "By default all of these are detected.", "--")
    _add_reader_options(parser, "reading the file of queries", _QUERIES_DETAILS, "--queries-")


def _add_reader_options(parser: argparse.ArgumentParser, title: str, details: str, flag_start: str) -> None:
    group = parser.add_argument_group(title, details)
    for name, help in _READER_OPTIONS.items():
        group.add_argument(flag_start + name, metavar=name.upper(), help=help)
    help = "whether the table's first row names its columns"
    group.add_argument(flag_start + "header", action=argparse.BooleanOptionalAction, help=help)


def _reader_options(arguments: argparse.Namespace, name_start: str) -> inputs.Options:
    given = inputs.given(arguments, *(name_start + name for name in (*_READER_OPTIONS, "header")))
    return {name.removeprefix(name_start): value for name, value in given.items()}


def _match(arguments: argparse.Namespace) -> None:
    _check_options(arguments)
    kv = inputs.load_vectors(arguments.model)
    resolver = kv.resolver()
    is_term = functools.cache(functools.partial(_is_term, kv, resolver))
    queries = _without_unknown(_queries(arguments, is_term), is_term, resolver)
    annotations = read_annotations(arguments.annotations, arguments.aspect, **_reader_options(arguments, ""))
    sets = _with_prefix(annotations, arguments.prefix)
    say("note", f"matching with {len(sets):,} sets{left_out_note(annotations)}")
    index = BestMatchSimilarity(sets, kv, num_best=arguments.topn)

    rows = list(_rows(index, queries, annotations.labels))
    if arguments.output:
        sheets.write_sheet(arguments.output, rows)
        print_facts({"queries": len(queries), "saved": shown_name(arguments.output)})
    else:
        sheets.print_sheet(map(printable, row) for row in rows)


def _check_options(arguments: argparse.Namespace) -> None:
    """Find what would fail, before the work."""
    whole_number("--topn", arguments.topn, 1)
    files = [arguments.model, arguments.annotations, arguments.queries]
    if files.count(STDIN) > 1:
        raise ValueError("only one of the files can come from stdin")
    if arguments.query and _reader_options(arguments, "queries_"):
        raise ValueError("the options for reading a file of queries need --queries")
    if arguments.output:
        sheets.delimiter_for(arguments.output)  # it refuses a name such as table.xlsx
        check_output(arguments.output, *files)


def _is_term(kv: PoincareKeyedVectors, resolver: Resolver, name: Key) -> bool:
    """Return whether a name stands for any key. The index refuses one that stands for several, and lists them."""
    try:
        return name in kv or bool(resolver.find_all(name))
    except ValueError:
        return True


def _queries(arguments: argparse.Namespace, is_term: Callable[[Key], bool]) -> Mapping[Key, list[Key]]:
    if arguments.query:
        terms = [term for typed in arguments.query for term in typed_terms(typed, is_term)]
        if not terms:
            raise ValueError("the query has no terms")
        return {"query": terms}
    options = _reader_options(arguments, "queries_")
    encoding = options.pop("encoding", "utf-8")
    try:
        with open_text(arguments.queries, encoding) as text:
            queries = read_queries(text, checked_options(**options), is_term)
    except ValueError as error:  # the reader's advice names the flags for the annotations
        raise ValueError(str(error).replace("(--", "(--queries-")) from None
    say("note", f"read {len(queries):,} queries{left_out_note(queries)}")
    return queries


def _without_unknown(
    queries: Mapping[Key, list[Key]], is_term: Callable[[Key], bool], resolver: Resolver
) -> dict[Key, list[Key]]:
    """Leave out the unknown terms with one warning for all, and refuse a query that has no others."""
    known = {name: list(filter(is_term, terms)) for name, terms in queries.items()}
    for name, terms in known.items():
        if not terms:
            raise ValueError(f"no term of {brief(name)} is known: {resolver.error_for(queries[name][0])}")
    unknown = list(dict.fromkeys(term for terms in queries.values() for term in terms if not is_term(term)))
    if unknown:
        first_error = resolver.error_for(unknown[0])
        say("warning", f"{len(unknown):,} unknown terms of the queries were left out: {brief(unknown)}. {first_error}")
    return known


def _with_prefix(annotations: Annotations, prefixes: list[str] | None) -> Mapping[Key, list[Key]]:
    if not prefixes:
        return annotations
    sets = {name: terms for name, terms in annotations.items() if key_text(name).startswith(tuple(prefixes))}
    if not sets:
        raise ValueError(f"no set's name starts with {brief(prefixes)}; the names are {brief(list(annotations))}")
    return sets


def _rows(
    index: BestMatchSimilarity, queries: Mapping[Key, list[Key]], set_labels: Mapping[Key, str]
) -> Iterator[tuple[str, ...]]:
    yield _HEADER
    progress = tqdm(queries.items(), unit="query", leave=False, disable=not sys.stderr.isatty())
    for count, (query_name, terms) in enumerate(progress, 1):
        for rank, (name, score) in enumerate(cast(BestSets, index[terms]), 1):
            if score > 0:
                reasons = _reasons(index.explain(terms, name), index.kv.labels)
                yield key_text(query_name), str(rank), key_text(name), set_labels.get(name, ""), f"{score:.4f}", reasons
        if count % _LOGGED_EVERY == 0 or count == len(queries):
            logger.info("matched %d of %d queries", count, len(queries))


def _reasons(matches: list[tuple[Key, Key, float]], labels: Mapping[Key, str]) -> str:
    """Return the matches as one cell, with the exact ones first and the terms without any last."""
    reasons = []
    for term, match, cover in sorted(matches, key=lambda found: (found[0] != found[1], -found[2])):
        reason = labels.get(term, key_text(term))
        if cover < _LEAST_COVER:
            reason += " ~ no match"
        elif match != term:
            reason += f" ~ {labels.get(match, key_text(match))} ({cover:.2f})"
        reasons.append(reason)
    return "; ".join(reasons)
