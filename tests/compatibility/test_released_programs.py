"""A program written against a release keeps working."""

import json
import re
from pathlib import Path

import pytest

from ..test_docs import BLOCK, WITH_EXAMPLES, run_examples
from . import surface

RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("release-*"))
TODAYS_EXAMPLES = [BLOCK.findall(page.read_text("utf-8")) for page in WITH_EXAMPLES]
PAGES = [
    pytest.param(page, id=f"{release.name}-{page.split()[0]}")
    for release in RELEASES
    for page in re.split(r"^## (?=\S+\.md$)", (release / "examples.md").read_text("utf-8"), flags=re.MULTILINE)[1:]
    if BLOCK.findall(page) not in TODAYS_EXAMPLES  # test_docs.py runs those
]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def accepts_every_call(now, released):
    """Released parameters keep their kinds, defaults and places, and new ones need not be given."""
    placed = [one for one in released if one[1] != "KEYWORD_ONLY" and one[1] != "VAR_KEYWORD"]
    added = [one for one in now if one not in released]
    is_kept = now[: len(placed)] == placed and all(one in now for one in released)
    return is_kept and all(kind == "KEYWORD_ONLY" and default is not None for _, kind, default in added)


@each_release
def test_names_and_signatures_stay(release):
    now, released = surface.python_names(), json.loads((release / "surface.json").read_text())["python"]
    assert sorted(released.keys() - now.keys()) == []
    assert [name for name, taken in released.items() if taken and not accepts_every_call(now[name] or [], taken)] == []


@each_release
def test_commands_and_flags_stay(release):
    now, released = surface.command_arguments(), json.loads((release / "surface.json").read_text())["command"]
    assert sorted(released.keys() - now.keys()) == []
    for name, (choices, default, is_required) in released.items():
        assert (set(choices) - set(now[name][0]), default) == (set(), now[name][1]), name
        assert is_required or not now[name][2], name


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_each_manual_run_unchanged(page, request):
    run_examples(page, page.split()[0], request)
