"""Turns labels, keys, and users' names and definitions into the texts that a placer compares."""

import re

import numpy as np

from ..core.checks import brief
from ..core.keys import Key, is_missing, key_text
from . import wording

_MAX_NAME_LENGTH = 1000  # characters
_DEFINITION_LENGTH = 500  # characters that are used; the genus comes early
_URI_OR_PATH_PREFIX = re.compile(r"^\w+://.*[/#](?=.)|^.* > ")


def checked_name(name: object) -> str:
    """Return a user's new name in readable form, or raise ValueError if it is no text or too long."""
    if isinstance(name, str) and len(name) > _MAX_NAME_LENGTH:
        raise ValueError(f"a name may have at most {_MAX_NAME_LENGTH:,} characters, which {brief(name)} exceeds")
    text = label_as_name(name) if isinstance(name, str) else ""
    if not text:
        raise ValueError(f"a name must be some text, not {brief(name)}")
    return text


def checked_definition(text: object) -> str:
    """Return the opening of a definition on one line, or "" for a missing one."""
    if isinstance(text, str):
        opening = text.strip()[:_DEFINITION_LENGTH]
        return " ".join(_without_surrogates(opening).split())
    if isinstance(text, np.ndarray) or not is_missing(text):
        raise ValueError(f"a definition must be text, not {brief(text)}")
    return ""


def label_as_name(label: object) -> str:
    """Return a label or synonym in readable form, or "" for a missing one."""
    if is_missing(label):
        return ""
    return wording.readable(_without_surrogates(str(label)[:_MAX_NAME_LENGTH]))


def key_as_name(key: Key) -> str:
    """Return a key in readable form. Of a URI, a path or a tuple, only the last part counts."""
    if isinstance(key, tuple) and key:
        key = key[-1]
    return label_as_name(_URI_OR_PATH_PREFIX.sub("", key_text(key)))


def _without_surrogates(text: str) -> str:
    """Bytes of another encoding reach Python as surrogates, which hashes and tokenizers refuse."""
    return text.encode(errors="replace").decode()
