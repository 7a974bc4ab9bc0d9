"""Runs the examples of the manual and of the docstrings, and checks that the reference is whole.

Each page has its own empty folder, and its blocks run in order. A `python` block is run. In a `sh`
block, every `gensim-hyperbolic` command is run. A block that needs geoopt is left to benchmarks/serving.py.
"""

import ast
import doctest
import importlib
import inspect
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest

import gensim_hyperbolic

from .compatibility.surface import MODULES, is_ours

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^```python|^gensim-hyperbolic ", re.MULTILINE)
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))]
PUBLIC_FILES = ("taxonomy-with-ids.en-US.txt", "football.gml", "cora_edgelist.txt", "patients.tsv")

REFERENCE = (ROOT / "docs" / "reference.md").read_text("utf-8")


def run_commands(script, command):
    for line in re.split(r"\n|&&", script.replace("\\\n", " ")):
        words = shlex.split(line, comments=True)
        if words[:1] == ["gensim-hyperbolic"]:
            status, _, errors = command(*words[1:])
            assert status == 0, f"{line}: {errors}"


def run_examples(text, title, request):
    blocks = BLOCK.findall(text)
    all_code = "".join(code for _, code in blocks)
    if "import faiss" in all_code:
        pytest.importorskip("faiss")
    if "import psycopg" in all_code:
        request.getfixturevalue("postgres")
    command = request.getfixturevalue("command")  # it also moves to an empty folder
    for name in PUBLIC_FILES:
        if name in all_code:
            shutil.copy(request.getfixturevalue("shared_data") / name, name)
    if "phenotype.hpoa" in all_code:  # small stand-ins for the real files
        shutil.copytree(ROOT / "tests" / "fixtures" / "hpo", ".", dirs_exist_ok=True)

    namespace = {"__name__": "example"}
    for language, code in blocks:
        if "import geoopt" in code:  # PyTorch is too large to install for the tests
            continue
        if language == "python":
            exec(compile(code, title, "exec"), namespace)
        else:
            run_commands(code, command)


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, request):
    run_examples(page.read_text("utf-8"), page.name, request)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?://)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def modules_with_examples():
    names = []
    for found in pkgutil.walk_packages(gensim_hyperbolic.__path__, "gensim_hyperbolic."):
        source = found.module_finder.find_spec(found.name).origin
        if source.endswith(".py") and ">>> " in Path(source).read_text("utf-8"):
            names.append(found.name)
    return names


def test_the_docstrings_have_examples():
    assert "gensim_hyperbolic.models.poincare" in modules_with_examples()


@pytest.mark.parametrize("name", modules_with_examples())
def test_docstring_examples_hold(name, tmp_path, monkeypatch):
    """The docstrings come from the source, as doctest's finder skips a class that gives itself another module."""
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module(name)
    runner = doctest.DocTestRunner(verbose=False)
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            docstring = ast.get_docstring(node) or ""
            runner.run(doctest.DocTestParser().get_doctest(docstring, vars(module), name, module.__file__, 0))
    assert runner.tries > 0
    assert runner.failures == 0


def returned_classes():
    """Return the classes that users get from a model, and do not import."""
    pairs = [("pug", "dog"), ("dog", "pet")]
    model = gensim_hyperbolic.PoincareModel(pairs, size=2).train()
    return [type(model.hierarchy), type(model.update(pairs))]


def public_calls():
    """Return, by name, each public function and class, and the methods that we wrote for them."""
    calls = {kind.__name__: kind for kind in returned_classes()}
    for module in MODULES:
        calls |= {name: getattr(module, name) for name in module.__all__ if callable(getattr(module, name))}
    for kind in list(filter(inspect.isclass, calls.values())):
        for name, method in inspect.getmembers(kind, inspect.isroutine):
            if is_ours(method) and not name.startswith("_"):
                calls[f"{kind.__name__}.{name}"] = method
    return calls


def test_the_reference_covers_every_public_name():
    shown = re.findall(r"^\.\. auto\w+:: ([\w.]+)", REFERENCE, re.MULTILINE)
    for name in [*gensim_hyperbolic.__all__, "plot", "sklearn"]:
        assert f"gensim_hyperbolic.{name}" in shown
    expected = {*gensim_hyperbolic.__all__, "plot", "sklearn", *(kind.__name__ for kind in returned_classes())}
    assert {name.rpartition(".")[2] for name in shown} == expected


def test_every_public_call_has_a_docstring_that_names_its_arguments():
    returned = returned_classes()
    faults = []
    calls = public_calls()
    for name, call in calls.items():
        if not call.__doc__:  # Sphinx leaves it out of the reference
            faults.append(f"{name} has no docstring")
            continue
        if ":meta private:" in call.__doc__ or call in returned:
            continue
        words = {"self", "args", "kwargs", *re.findall(r"\w+", call.__doc__)}
        if name == "PoincareGloVe":  # it refers to this class for the arguments that they share
            words.update(re.findall(r"\w+", calls["HyperbolicWord2Vec"].__doc__))
        unnamed = [argument for argument in inspect.signature(call).parameters if argument not in words]
        if unnamed:
            faults.append(f"{name} does not name {', '.join(unnamed)}")
    assert not faults, "\n".join(faults)
