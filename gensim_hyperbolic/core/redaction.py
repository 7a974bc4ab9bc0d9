"""Keeps the password and the query of a URI out of error messages and log lines, whoever writes them."""

import contextlib
import functools
import logging
import re
import traceback
from collections.abc import Iterator
from typing import Any

_USER_AND_PASSWORD = re.compile(
    r"""
    (?<=://)
    (?:
        [^/?:\[\s]* : (?!\d+[/?\s])  # a user, and a colon that no port follows
        (?P<password>[^@]*) @ (?:[^/?\s]*@)?  # a password may hold a slash, as those of S3 do, or an @
    |
        [^/?\s]* @  # a user alone, which may be a token
    )
    """,
    re.VERBOSE,
)
# Libraries quote a query in their own way, often without its host, and a redirection brings another.
_QUERY = re.compile(r"(?P<path>/[^/?\s]*)\?\S+")

_open_uris: list[str] = []  # in all threads


def redacted_uri(uri: str) -> str:
    """Return a URI without its user, password and query."""
    return _USER_AND_PASSWORD.sub("", uri, count=1).partition("?")[0]


def redacted_text(text: str) -> str:
    """Return a message without the user, password and query of any URI in it."""
    return _QUERY.sub(r"\g<path>", _USER_AND_PASSWORD.sub("", text))


def _without_secrets_of(uri: str, text: str) -> str:
    """Do `redacted_text`, and find what only the URI itself gives away, such as a query with spaces."""
    _, mark, query = uri.partition("?")
    text = text.replace(uri, redacted_uri(uri))
    if query:
        text = text.replace(mark + query, "")
    text = redacted_text(text)
    # A parser that stumbles over a password quotes a piece of it.
    login = _USER_AND_PASSWORD.search(uri)
    if login and login["password"]:
        for piece in re.findall(r"[^/?#:]+", login["password"]):
            text = re.sub(rf"(?<=[':]){re.escape(piece)}(?=')", "...", text)
    return text


@contextlib.contextmanager
def redacting(uri: str) -> Iterator[None]:
    """Around the use of a URI, take its secrets out of all that is raised or logged."""
    if "://" not in uri:
        yield
        return
    _watch_log_records()
    _open_uris.append(uri)
    try:
        yield
    except BaseException as error:
        _redact_error(error, uri)
        raise
    finally:
        _open_uris.remove(uri)


def _redact_error(error: BaseException, uri: str) -> None:
    """Change an error and all its causes in place, so that they keep their types."""
    for link in _chain(error):
        for name in ("filename", "strerror", "reason"):  # the fields from which some errors make their message
            value = getattr(link, name, None)
            if isinstance(value, str):
                with contextlib.suppress(AttributeError):  # it may be a property
                    setattr(link, name, _without_secrets_of(uri, value))
        message = _without_secrets_of(uri, str(link))
        if message != str(link):
            link.args = (message,)


def _chain(error: BaseException) -> list[BaseException]:
    """Return an error, and each that led to it."""
    links = [error]
    for link in links:
        for earlier in (link.__cause__, link.__context__):
            if earlier is not None and earlier not in links:
                links.append(earlier)
    return links


@functools.cache
def _watch_log_records() -> None:
    """Redact records as they are made, from now on. A filter would see only the records of its own logger."""
    make_record = logging.getLogRecordFactory()

    def make_redacted_record(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        for uri in list(_open_uris):
            with contextlib.suppress(TypeError, ValueError):  # the handler reports a message that is malformed
                _redact_record(record, uri)
        return record

    logging.setLogRecordFactory(make_redacted_record)


def _redact_record(record: logging.LogRecord, uri: str) -> None:
    text = record.getMessage()
    if record.exc_info:
        text += "\n" + "".join(traceback.format_exception(*record.exc_info))
    redacted = _without_secrets_of(uri, text)
    if redacted != text:
        record.msg = redacted
        record.args = ()
        record.exc_info = None
