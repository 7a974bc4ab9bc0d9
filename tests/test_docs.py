"""Runs the examples in the README and the docs. Each page has its own empty folder, and its blocks run in order.

A `python` block is run. In a `sh` block, every `gensim-hyperbolic` command is run.
"""

import doctest
import importlib
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest

import gensim_hyperbolic

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES if re.search(r"^```python|^gensim-hyperbolic ", page.read_text("utf-8"), re.M)]


def run_examples(text, title, request):
    if "import faiss" in text:
        pytest.importorskip("faiss")
    if "import psycopg" in text:
        request.getfixturevalue("postgres")
    command, names = request.getfixturevalue("command"), {"__name__": "example"}
    if (name := "taxonomy-with-ids.en-US.txt") in "".join(code for _, code in BLOCK.findall(text)):
        shutil.copy(request.getfixturevalue("shared_data") / name, name)
    for language, code in BLOCK.findall(text):
        if language == "python":
            exec(compile(code, title, "exec"), names)
            continue
        for line in re.split(r"\n|&&", code.replace("\\\n", " ")):
            program, *arguments = shlex.split(line, comments=True) or [""]
            if program == "gensim-hyperbolic":
                status, _, errors = command(*arguments)
                assert status == 0, f"{line}: {errors}"


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, request):
    run_examples(page.read_text("utf-8"), page.name, request)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?://|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_docstring_examples_hold():
    names = [module.name for module in pkgutil.walk_packages(gensim_hyperbolic.__path__, "gensim_hyperbolic.")]
    modules = [importlib.import_module(name) for name in names if not re.search(r"__main__|_kernels_", name)]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
