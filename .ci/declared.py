"""Prints what pyproject.toml declares, so that CI tests that: the `oldest` or `newest` Python, or the `floors`."""

import re
import sys
from pathlib import Path

import tomllib

settings = tomllib.loads(Path(__file__).parents[1].joinpath("pyproject.toml").read_text("utf-8"))
project = settings["project"]
oldest, past = map(int, re.findall(r"3\.(\d+)", project["requires-python"]))
extras = {
    name: listed for name, listed in project["optional-dependencies"].items() if name not in ("all", "test", "lint")
}
needed = [
    *settings["build-system"]["requires"],
    *project["dependencies"],
    *(one for some in extras.values() for one in some),
]
floors = {"==".join(requirement.partition(",")[0].split(">=")) for requirement in needed}
if unbounded := [floor for floor in floors if "==" not in floor]:
    sys.exit(f"these have no lowest version: {unbounded}")
print({"oldest": f"3.{oldest}", "newest": f"3.{past - 1}", "floors": "\n".join(sorted(floors))}[sys.argv[1]])
