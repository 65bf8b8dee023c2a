"""start.py before it installs, and the files to double-click."""

import ast
import shutil
import subprocess
import sys

import pytest
from helpers.workbook import ROOT

from launcher.commands import XCLASS_COMMANDS
from xclass.cli import main

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def test_an_old_python_is_told_which_version_to_get():
    ast.parse((ROOT / "start.py").read_bytes(), feature_version=(3, 7))
    program = "import runpy, sys; sys.version_info = (3, 14, 8); runpy.run_path('start.py')"
    result = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True)
    assert result.returncode == 1 and b"needs Python 3.15" in result.stderr and b"python.org" in result.stderr


def test_start_py_alone_says_to_extract_the_zip_file(tmp_path):
    result = subprocess.run([sys.executable, "-ES", shutil.copy(ROOT / "start.py", tmp_path)], capture_output=True)
    assert result.returncode == 1 and result.stderr.startswith(b"start.py needs the files that came with it")


def test_start_py_knows_every_xclass_command(capsys):
    with pytest.raises(SystemExit):
        main(["?"])
    choices = capsys.readouterr().err.partition("choose from")[2]
    assert {choice.strip(" '()\n") for choice in choices.split(",")} == XCLASS_COMMANDS


def test_every_module_path_fits_windows_limit_in_a_150_character_directory():
    paths = [path for name in ("xclass", "launcher", "requirements", "notebooks") for path in (ROOT / name).rglob("*")]
    names = [str(path.relative_to(ROOT)) for path in paths if "__pycache__" not in path.parts]
    longest = max(names + [f"__pycache__/{name}.cpython-315c" for name in names if name.endswith(".py")], key=len)
    assert 150 + len(f"/{longest}") <= 259, longest


def test_the_windows_launcher_is_ascii_with_crlf_line_endings():
    content = (ROOT / "Start on Windows.cmd").read_bytes()
    assert content.isascii() and content.count(b"\r\n") == content.count(b"\n") == content.count(b"\r") > 0


def run_macos_launcher(tmp_path, start_program, has_python):
    """Run the launcher with an old `python3.15` and `python3`, and this interpreter as `python` if `has_python`."""
    project_directory, bin_directory = tmp_path / "My project", tmp_path / "bin"
    project_directory.mkdir()
    bin_directory.mkdir()
    (project_directory / "start.py").write_text(start_program, encoding="utf-8")
    for name in ("python3.15", "python3"):
        (bin_directory / name).symlink_to(shutil.which("false"))
    (bin_directory / "dirname").symlink_to(shutil.which("dirname"))
    if has_python:
        (bin_directory / "python").symlink_to(sys.executable)
    launcher = project_directory / "start.command"
    shutil.copy(ROOT / "Start on macOS.command", launcher)
    # The fixed locations must not reach this computer's own Python.
    launcher.write_bytes(launcher.read_bytes().replace(b" /Library", b" /none").replace(b"/bin/python3", b"/none"))
    return subprocess.run([launcher, "a b"], env={"PATH": str(bin_directory)}, input=b"\n", capture_output=True)


@posix_only
def test_the_macos_launcher_skips_unsuitable_pythons_and_passes_its_arguments(tmp_path):
    result = run_macos_launcher(tmp_path, "import sys; print(sys.argv[1:])", has_python=True)
    assert (result.returncode, result.stdout) == (0, b"['a b']\n")


@posix_only
@pytest.mark.parametrize("has_python", [True, False])
def test_the_macos_launcher_waits_after_a_failure_and_says_how_to_get_python(tmp_path, has_python):
    result = run_macos_launcher(tmp_path, "raise SystemExit(1)", has_python)
    assert result.returncode == 1 and b"Press Enter" in result.stdout
    assert (b"python.org" in result.stdout) != has_python
