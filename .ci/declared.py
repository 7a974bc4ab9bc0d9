"""Prints what pyproject.toml declares, so that CI tests that: the `oldest` or `newest` Python, or the `floors`."""

import re
import sys
from pathlib import Path

import tomllib

SETTINGS = tomllib.loads(Path(__file__).parents[1].joinpath("pyproject.toml").read_text("utf-8"))
EXTRAS_WITHOUT_FLOORS = ("all", "test", "lint", "docs")


def python_versions() -> list[str]:
    first, first_refused = re.findall(r"3\.(\d+)", SETTINGS["project"]["requires-python"])
    return [f"3.{minor}" for minor in range(int(first), int(first_refused))]


def floors() -> list[str]:
    """Pin each build tool, dependency and extra to the lowest version that is allowed."""
    requirements = SETTINGS["build-system"]["requires"] + SETTINGS["project"]["dependencies"]
    for extra, listed in SETTINGS["project"]["optional-dependencies"].items():
        if extra not in EXTRAS_WITHOUT_FLOORS:
            requirements += listed
    pins = set()
    for requirement in requirements:
        lower_bound = requirement.partition(",")[0]
        if ">=" not in lower_bound:
            sys.exit(f"{requirement} has no lowest version")
        pins.add(lower_bound.replace(">=", "=="))
    return sorted(pins)


if __name__ == "__main__":
    answers = {"oldest": python_versions()[0], "newest": python_versions()[-1], "floors": "\n".join(floors())}
    print(answers[sys.argv[1]])
