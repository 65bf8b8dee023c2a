"""The pin tool, with real uv on a directory of empty wheels."""

import shutil
import sys
import zipfile

import pytest

from tools import pin_requirements

pytestmark = pytest.mark.skipif(
    not shutil.which("uv"), reason="uv is not on PATH; `python start.py test` puts it there"
)

PYPROJECT = """
[build-system]
requires = []
[project]
name = "xclass"
version = "1"
dependencies = ["library"]
optional-dependencies = { test = ["runner"], dev = ["xclass[test]"] }
"""


def write_wheel(directory, name, version, requires="", platform="any"):
    with zipfile.ZipFile(directory / f"{name}-{version}-py3-none-{platform}.whl", "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", metadata + (requires and f"Requires-Dist: {requires}\n"))


@pytest.fixture
def run_tool(tmp_path, monkeypatch):
    (tmp_path / "requirements").mkdir()
    (tmp_path / "pyproject.toml").write_text(PYPROJECT, encoding="utf-8")
    (tmp_path / ".python-version").write_bytes(b"3.15")
    (tmp_path / "uv.toml").write_bytes(b"no-index = true\nno-cache = true\nfind-links = ['.']")
    for name in ("uv", "editables", "library"):
        write_wheel(tmp_path, name, 1)
    write_wheel(tmp_path, "runner", 1, requires="library")
    monkeypatch.setattr(pin_requirements, "PROJECT_DIRECTORY", tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pin_requirements", *arguments])
        pin_requirements.main()
        return {path.stem: pin_requirements.read_pins(path) for path in tmp_path.glob("requirements/*")}

    return run


def test_a_new_release_changes_nothing_until_an_upgrade(run_tool, tmp_path):
    expected = {"installer": ["uv==1"], "runtime": ["editables==1", "library==1"], "test": ["runner==1"], "dev": []}
    assert run_tool() == expected
    write_wheel(tmp_path, "library", 2)
    assert run_tool("--check") == run_tool() == expected
    assert run_tool("--upgrade")["runtime"] == ["editables==1", "library==2"]


@pytest.mark.parametrize("dependencies", ['["library>=2"]', "[]"])
def test_the_check_fails_after_pyproject_changes(run_tool, tmp_path, dependencies):
    run_tool()
    write_wheel(tmp_path, "library", 2)
    (tmp_path / "pyproject.toml").write_text(PYPROJECT.replace('["library"]', dependencies), encoding="utf-8")
    with pytest.raises(SystemExit, match="does not match pyproject.toml at .*library==1"):
        run_tool("--check")


def test_a_pin_without_a_windows_wheel_fails(run_tool, tmp_path):
    write_wheel(tmp_path, "library", 2, platform="manylinux2014_x86_64")
    with pytest.raises(SystemExit, match="windows"):
        run_tool()
