import runpy
import sys
from pathlib import Path

from matplotlib import image, rc_context


def test_the_script_draws_its_charts(tmp_path, monkeypatch):
    names = ["distance-ratio", "growth", "loss"]
    monkeypatch.setattr(sys, "argv", ["make_figures.py", "-o", str(tmp_path), *names])
    with rc_context():
        runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make_figures.py"), run_name="__main__")
    assert sorted(path.stem for path in tmp_path.iterdir()) == names
    assert all(image.imread(path).std() > 0.02 for path in tmp_path.iterdir())
