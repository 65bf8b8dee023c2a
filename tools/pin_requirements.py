"""Write or check the pinned versions in requirements/. Run it as `python -m launcher tools.pin_requirements`."""

import argparse
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

from launcher.commands import PROJECT_DIRECTORY

# Windows on Arm runs the x86-64 Python; python-calamine has no wheel for the Arm one.
PLATFORMS = ("x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin")
_HEADER = "# Written by `python -m launcher tools.pin_requirements` from pyproject.toml."


def read_requirement_groups(project_directory: Path) -> dict[str, list[str]]:
    """Return the direct requirements of each file in requirements/, in the order of installation."""
    pyproject = tomllib.loads((project_directory / "pyproject.toml").read_text(encoding="utf-8"))
    project = pyproject["project"]
    return {
        "installer": ["uv"],
        # With the build backend installed, a project that has moved is reconnected offline.
        "runtime": [*project["dependencies"], *pyproject["build-system"]["requires"], "editables"],
        **{
            name: [requirement for requirement in requirements if not requirement.startswith(f"{project['name']}[")]
            for name, requirements in project["optional-dependencies"].items()
        },
    }


def read_pins(path: Path) -> list[str]:
    """Return the requirement lines of `path`, or none if it does not exist."""
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [line for line in lines if line and not line.startswith("#")]


def resolve_requirements(
    requirements: Iterable[str], preferred_pins: Iterable[str], options: Sequence[str]
) -> list[str]:
    """Return a pin for each of `requirements` and their dependencies, keeping `preferred_pins` where they fit.

    Raises:
        ValueError: No set of wheels satisfies `requirements` under uv's `options`.
    """
    python_version = (PROJECT_DIRECTORY / ".python-version").read_text(encoding="utf-8").strip()
    command = ["uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate", "--only-binary=:all:", *options]
    with tempfile.TemporaryDirectory() as directory:
        output_path = Path(directory, "pins.txt")
        output_path.write_text("\n".join(preferred_pins), encoding="utf-8")
        result = subprocess.run(
            [*command, "--python-version", python_version, "--output-file", output_path],
            input="\n".join(requirements),
            cwd=PROJECT_DIRECTORY,  # for [tool.uv] in pyproject.toml
            capture_output=True,
            encoding="utf-8",
        )
        if result.returncode:
            raise ValueError(f"{' '.join(options)}: {result.stderr}")
        return read_pins(output_path)


def compute_pins(groups: dict[str, list[str]], preferred_pins: Sequence[str]) -> dict[str, list[str]]:
    """Return the pins that each of `groups` adds to those before it. All groups are resolved together first."""
    all_requirements = [requirement for group in groups.values() for requirement in group]
    all_pins = resolve_requirements(all_requirements, preferred_pins, ["--universal"])
    pins_by_group: dict[str, list[str]] = {}
    requirements: list[str] = []
    for name, group in groups.items():
        requirements += group
        earlier_pins = {pin for pins in pins_by_group.values() for pin in pins}
        pins = resolve_requirements(requirements, all_pins, ["--universal"])
        pins_by_group[name] = [pin for pin in pins if pin not in earlier_pins]
    return pins_by_group


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--upgrade", action="store_true", help="take the latest releases; by default, pins are kept")
    mode.add_argument("--check", action="store_true", help="write nothing, and fail if a file would change")
    arguments = parser.parse_args()
    groups = read_requirement_groups(PROJECT_DIRECTORY)
    paths = {name: PROJECT_DIRECTORY / f"requirements/{name}.txt" for name in groups}
    old_pins = {name: read_pins(path) for name, path in paths.items()}
    try:
        new_pins = compute_pins(groups, [] if arguments.upgrade else sum(old_pins.values(), []))
        if not arguments.check:
            for name, path in paths.items():
                path.write_text("\n".join([_HEADER, *new_pins[name], ""]), encoding="utf-8", newline="\n")
        elif changes := {pin for name in groups for pin in {*old_pins[name]} ^ {*new_pins[name]}}:
            sys.exit(f"requirements/ does not match pyproject.toml at {sorted(changes)}. Run this without --check.")
        for platform in PLATFORMS:
            resolve_requirements(sum(new_pins.values(), []), [], ["--python-platform", platform])
    except ValueError as error:
        sys.exit(str(error))
    print(f"The pins match pyproject.toml, and have wheels for {', '.join(PLATFORMS)}.")


if __name__ == "__main__":
    main()
