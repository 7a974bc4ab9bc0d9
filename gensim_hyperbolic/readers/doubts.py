"""Warnings about files that were read by the rules but may not say what their author meant."""

import itertools
import re
import unicodedata

import numpy as np

from ..core.checks import brief
from ..core.relations import Relations
from .cells import Splitter
from .layout import Layout
from .text import TextFile

_WORDS_FOR_NOTHING = frozenset(["null", "none", "nan", "na", "n/a", "#n/a", "\\n", "-"])
_ROOTS_CHECKED = 1000


def about_header(text: TextFile, relations: Relations, layout: Layout, first_line: int) -> None:
    if not relations:
        return
    # Keys are numbered as they appear, so the first row's are the lowest.
    first_stands_alone = len(relations) > 1 and relations.pairs[1:].min() > relations.pairs[0].max()
    ends = layout.columns.child, layout.columns.parent
    if layout.header is None:
        if first_stands_alone:
            text.warn(
                f"row 1, {brief(relations[0])}, links to nothing else and may be a header; "
                "set header=True (--header) to skip it, or header=False (--no-header) to keep it",
                first_line,
            )
    elif layout.skipped["header rows"] and any(layout.header[end] in relations.nodes for end in ends):
        text.warn(
            f"{brief(tuple(layout.header))} was taken as the header, but rows below have one of its names as a key; "
            "set header=False (--no-header) to keep it, or header=True (--header) to skip it"
        )
    elif first_stands_alone and len(relations) > 3 and _lone_pairs(relations) == 1:
        text.warn(
            f"{brief(relations[0])} is the only pair that links to nothing else, and may be part of the header; "
            "remove it, or set header=True (--header) to keep it",
            first_line,
        )


def _lone_pairs(relations: Relations) -> int:
    is_used_once = np.bincount(relations.pairs.ravel()) == 1
    return int(is_used_once[relations.pairs].all(axis=1).sum())


def about_comments(text: TextFile, splitter: Splitter) -> None:
    if splitter.comment_like_row:
        text.warn(
            "this was read as a row, not as a comment; put a space after the first mark of a comment, "
            "and quotes around a key",
            splitter.comment_like_row,
        )
    if splitter.row_like_comment:
        text.warn(
            "this was skipped as a comment but has the cells of a row; if it is one, put quotes around its first cell",
            splitter.row_like_comment,
        )


def about_roots(text: TextFile, relations: Relations) -> None:
    keys: list = relations.nodes
    is_root = np.ones(len(keys), bool)
    is_root[relations.pairs[:, 0]] = False
    roots = [keys[node] for node in np.flatnonzero(is_root)[:_ROOTS_CHECKED]]
    if nothing := next((root for root in roots if root.lower() in _WORDS_FOR_NOTHING), None):
        text.warn(f"the parent {brief(nothing)} was read as a node; to mark a root, leave its parent empty")

    decimals = [root for root in roots if re.fullmatch(r"\d+\.0", root)]
    lists = [root for root in roots if re.search("[|;,]", root)]
    known = set(keys) if decimals or lists else set()
    if key := next((root for root in decimals if root[:-2] in known), None):
        text.warn(f"{brief(key)} and {brief(key[:-2])} were read as two nodes; write ids alike in both columns")
    if key := next((root for root in lists if known.issuperset(map(str.strip, re.split("[|;,]", root)))), None):
        text.warn(f"the parent {brief(key)} was read as one node; give each parent a row of its own")


def about_accents(text: TextFile, relations: Relations) -> None:
    keys: list = relations.nodes
    accented = itertools.filterfalse(str.isascii, keys)
    joined = {unicodedata.normalize("NFC", key) for key in accented if not unicodedata.is_normalized("NFC", key)}
    if joined and (twins := joined.intersection(keys)):
        text.warn(
            f"{brief(min(twins))} is spelled with both joined and separate accents (NFC and NFD), which makes two nodes"
        )
