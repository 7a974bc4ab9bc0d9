import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gensim_hyperbolic

PACKAGE = Path(gensim_hyperbolic.__file__).parent
# A module imports only from its own layer and from earlier ones.
LAYERS = [
    "_checks _extras _files _kernels _threads _executors geometry relations rows graph summary _search",
    "readers wordnet _persistence keyedvectors",
    "training text models evaluation plot sweeps sklearn",
    "__init__ cli __main__",
]
LAYER_OF = {name: layer for layer, names in enumerate(LAYERS) for name in names.split()}


def imported_parts(path):
    """The top-level parts of the package that a file imports from."""
    depth = len(path.relative_to(PACKAGE).parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level == depth:
            yield from [node.module.split(".")[0]] if node.module else (name.name for name in node.names)


def test_imports_follow_the_layers():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        parts = set(imported_parts(path)) - {"__version__"}
        assert all(LAYER_OF[part] <= LAYER_OF[own] for part in parts), path
        assert own not in ("evaluation", "plot") or "models" not in parts, path


def test_the_reference_lists_exactly_the_public_names():
    page = (Path(__file__).parents[1] / "docs" / "reference.md").read_text("utf-8")
    listed = re.findall(r"^\| `(\w+)", page.split("\n## ")[1], re.MULTILINE)
    assert sorted(listed) == sorted(gensim_hyperbolic.__all__)


def test_extras_are_not_imported_until_used():
    program = "import sys, gensim_hyperbolic.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"matplotlib", "sklearn", "rdflib", "pandas", "distributed", "nltk"} & set(loaded)


@pytest.mark.parametrize(("build", "status"), [("portable", 0), ("nonsense", 1)])
def test_a_build_can_be_forced(build, status, monkeypatch):
    monkeypatch.setenv("GENSIM_HYPERBOLIC_KERNELS", build)
    program = "from gensim_hyperbolic import _kernels; assert _kernels.active.__name__.endswith('portable')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (done.returncode, b"can run only" in done.stderr) == (status, bool(status))
