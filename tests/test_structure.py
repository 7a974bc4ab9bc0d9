import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import gensim_hyperbolic

PACKAGE = Path(gensim_hyperbolic.__file__).parent
SOURCES = {path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}


def test_few_modules_are_loose_and_no_two_share_a_name():
    assert len([name for name in SOURCES if "/" not in name]) <= 5
    names = Counter(Path(name).name for name in SOURCES)
    assert [name for name, count in names.items() if count > 1] == ["__init__.py"]


def test_no_module_imports_a_private_name():
    """ruff finds the private attributes, and import-linter the imports against the layers."""
    for name, source in SOURCES.items():
        imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
        assert [one.name for node in imports for one in node.names if re.match("_[^_]", one.name)] == [], name


def test_callers_know_the_methods_only_by_their_table():
    for name, source in SOURCES.items():
        imported = re.findall(r"from \.+(methods\S*) import (.*)", source)
        assert imported in ([], [("methods", "METHODS")]), name
        assert not re.search(r"\bmethod (==|!=|is|in) [\"(A-Z]|isinstance\(\w*(method|graph)\b", source), name


def test_extras_are_not_imported_until_used():
    program = "import sys, gensim_hyperbolic.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    extras = {"matplotlib", "sklearn", "rdflib", "pandas", "distributed", "nltk", "onnxruntime", "huggingface_hub"}
    assert not extras & set(loaded)


@pytest.mark.parametrize(("build", "status"), [("portable", 0), ("nonsense", 1)])
def test_a_build_can_be_forced(build, status, monkeypatch):
    monkeypatch.setenv("GENSIM_HYPERBOLIC_KERNELS", build)
    program = "from gensim_hyperbolic.core import kernels; assert kernels.active.__name__.endswith('portable')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (done.returncode, b"can run only" in done.stderr) == (status, bool(status))
