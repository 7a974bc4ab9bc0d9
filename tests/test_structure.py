import re
import subprocess
import sys
from pathlib import Path

import pytest

import gensim_hyperbolic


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
    program = "from gensim_hyperbolic.core import kernels; assert kernels.active.__name__.endswith('portable')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (done.returncode, b"can run only" in done.stderr) == (status, bool(status))
