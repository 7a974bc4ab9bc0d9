"""A program written against the manual of a release keeps working.

Each release has two fixtures. `surface.json` holds the names, arguments and flags that its manual
shows, with the methods of gensim's classes, which that manual promises too. `examples.md` holds
the manual's examples.
"""

import json
import re
from pathlib import Path

import pytest

from ..test_docs import BLOCK, WITH_EXAMPLES, run_examples
from . import surface

RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("release-*"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def released_pages():
    """Return the pages of all releases, but for those whose examples another page runs."""
    seen = [BLOCK.findall(page.read_text("utf-8")) for page in WITH_EXAMPLES]
    pages = []
    for release in RELEASES:
        text = (release / "examples.md").read_text("utf-8")
        for page in re.split(r"^## (?=\S+\.md$)", text, flags=re.MULTILINE)[1:]:
            examples = BLOCK.findall(page)
            if examples not in seen:
                seen.append(examples)
                pages.append(pytest.param(page, id=f"{release.name}-{page.split()[0]}"))
    return pages


def promised(release, part):
    text = (release / "surface.json").read_text()
    # The defaults that have changed on purpose. `directed` was True, and is now found out from the pairs.
    text = text.replace('["directed", "KEYWORD_ONLY", "True"]', '["directed", "KEYWORD_ONLY", "None"]')
    text = text.replace('--undirected": [[], "True"', '--undirected": [[], "None"')
    # `workers` of `PoincareModel` was 1, and now the default method takes all processors, for the same vectors.
    text = text.replace(
        '["workers", "POSITIONAL_OR_KEYWORD", "1"], ["epsilon"',
        '["workers", "POSITIONAL_OR_KEYWORD", "None"], ["epsilon"',
    )
    # `landmarks` was 512, and `fit` now takes as many as the data need.
    text = text.replace('["landmarks", "KEYWORD_ONLY", "512"]', '["landmarks", "KEYWORD_ONLY", "None"]')
    return json.loads(text)[part]


def accepts_every_call(now, released):
    """Released parameters keep their kinds, defaults and places, and new ones need not be given."""
    positional = [each for each in released if each[1] not in ("KEYWORD_ONLY", "VAR_KEYWORD")]
    if now[: len(positional)] != positional or any(each not in now for each in released):
        return False
    added = [each for each in now if each not in released]
    return all(kind == "KEYWORD_ONLY" and default is not None for _, kind, default in added)


@pytest.fixture(scope="module")
def python_names():
    return surface.python_names()


@each_release
def test_names_and_signatures_stay(release, python_names):
    released = promised(release, "python")
    assert sorted(released.keys() - python_names.keys()) == []
    broken = []
    for name, parameters in released.items():
        if parameters and not accepts_every_call(python_names[name] or [], parameters):
            broken.append(name)
    assert broken == []


@each_release
def test_commands_and_flags_stay(release):
    now = surface.command_arguments()
    released = promised(release, "command")
    assert sorted(released.keys() - now.keys()) == []
    for name, (old_choices, old_default, was_required) in released.items():
        choices, default, is_required = now[name]
        assert set(old_choices) <= set(choices), name
        assert default == old_default, name
        assert was_required or not is_required, name


@pytest.mark.parametrize("page", released_pages())
def test_the_examples_of_each_manual_run_unchanged(page, request):
    run_examples(page, page.split()[0], request)
