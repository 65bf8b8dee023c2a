"""`python start.py` on a tiny project, with real venv and pip, a fake uv and no network."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest
from helpers.workbook import ROOT

from launcher.installation import PRELOADED_MODULES

REPORTING_PROGRAM = """
import json, os, sys
print(json.dumps({"file": __file__, "arguments": sys.argv[1:], "prefix": sys.prefix, "directory": os.getcwd()}))
sys.exit(3 if "fail" in sys.argv else 0)
"""


class Project:
    def __init__(self, base_directory):
        self.base_directory = base_directory
        self.directory = base_directory / "One Drive é #1 & [2]"
        self.log_path = base_directory / "uv.log"
        shutil.copytree(ROOT / "launcher", self.directory / "launcher")
        shutil.copy(ROOT / "start.py", self.directory)
        files = {f"{name.replace('.', '/')}/__init__.py": "" for group in PRELOADED_MODULES for name in group}
        files |= {f"requirements/{name}.txt": "" for name in ("runtime", "test")}
        files |= {
            "requirements/installer.txt": "uv==1",
            "pyproject.toml": '[tool.hatch.build.targets.wheel.shared-data]\nstatic = "share/static"',
            "static/index.js": "",
            "xclass/__main__.py": REPORTING_PROGRAM,
            "pytest.py": REPORTING_PROGRAM,
        }
        for name, content in files.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / name).write_text(content, encoding="utf-8")
        with zipfile.ZipFile(base_directory / "uv-1-py3-none-any.whl", "w") as wheel:
            wheel.write(Path(__file__).with_name("fake_uv.py"), "uv.py")
            wheel.writestr("uv-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: uv\nVersion: 1\n")
            wheel.writestr("uv-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr("uv-1.dist-info/RECORD", "")

    def spawn(self, *arguments, **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "UV_"))}
        environment |= dict.fromkeys(["HOME", "USERPROFILE"], str(self.base_directory))
        environment |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "FAKE_UV_LOG": str(self.log_path)}
        return subprocess.Popen(
            [sys.executable, self.directory / "start.py", *arguments],
            cwd=self.base_directory,
            env=environment | {"PIP_FIND_LINKS": self.base_directory.as_uri(), **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def start(self, *arguments, expected_status=0, **variables):
        """Run start.py, and return what the module that it ran reported, with `messages` and `uv_calls`."""
        self.log_path.write_bytes(b"")
        process = self.spawn(*arguments, **variables)
        output, messages = process.communicate()
        assert process.returncode == expected_status, messages
        return json.loads(output or "{}") | {"messages": messages, "uv_calls": self.read_uv_calls()}

    def read_uv_calls(self):
        return [json.loads(line) for line in self.log_path.read_bytes().splitlines()]

    def wait_for_uv(self, process):
        while not (self.log_path.exists() and self.log_path.read_bytes()):
            assert process.poll() is None, process.communicate()
            time.sleep(0.05)


def list_targets(uv_calls):
    return [call["arguments"][-1] for call in uv_calls]


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("shared"))


@pytest.fixture
def installed_project(shared_project):
    shared_project.start()
    return shared_project


def test_the_first_start_installs_the_runtime_only_and_reports_progress(tmp_path):
    project = Project(tmp_path)
    foreign_file = project.directory / ".venv/pyvenv.cfg"
    foreign_file.parent.mkdir()
    foreign_file.write_bytes(b"a developer's own")

    result = project.start()

    assert list_targets(result["uv_calls"]) == ["requirements/runtime.txt", "."]
    assert result["uv_calls"][0]["links"] == tmp_path.as_uri() and "--no-index" in result["uv_calls"][0]["arguments"]
    assert "[2/4]" in result["messages"] and "Downloading numpy" in result["messages"]
    assert list(foreign_file.parent.iterdir()) == [foreign_file]
    assert foreign_file.read_bytes() == b"a developer's own"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], ["lab"]),
        (["My folder", "--no-browser"], ["lab", "My folder", "--no-browser"]),
        (["progress", "--export", "a b"], ["progress", "--export", "a b"]),
    ],
)
def test_a_later_start_only_runs_xclass_in_the_working_directory(installed_project, arguments, expected):
    result = installed_project.start(*arguments)
    assert (result["arguments"], result["messages"], result["uv_calls"]) == (expected, "", [])
    assert Path(result["directory"]) == installed_project.base_directory


def test_the_test_command_installs_its_tools_once_and_returns_the_status_of_pytest(installed_project):
    result = installed_project.start("test", "fail", expected_status=3)
    assert Path(result["file"]) == installed_project.directory / "pytest.py"
    assert list_targets(result["uv_calls"]) == ["requirements/test.txt"]
    assert installed_project.start("test")["uv_calls"] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [("requirements/runtime.txt", "requirements/runtime.txt"), ("pyproject.toml", "."), ("static/index.js", ".")],
)
def test_a_changed_file_repeats_only_its_step(installed_project, name, expected):
    with (installed_project.directory / name).open("a", encoding="utf-8") as file:
        file.write("\n")
    assert list_targets(installed_project.start()["uv_calls"]) == [expected]


def test_a_moved_project_is_reconnected_offline(installed_project):
    installed_project.directory = installed_project.directory.rename(installed_project.base_directory / "moved")
    result = installed_project.start()
    assert Path(result["file"]).is_relative_to(installed_project.directory)
    (call,) = result["uv_calls"]
    assert "--offline" in call["arguments"]


def test_a_moved_python_is_reconnected_without_a_download(installed_project):
    prefix = Path(installed_project.start()["prefix"])
    (prefix / "pyvenv.cfg").write_text(f"home = {prefix / 'missing'}", encoding="utf-8")
    for link in [path for path in prefix.glob("bin/*") if path.is_symlink()]:
        link.unlink()
        link.symlink_to(prefix / "missing/python")
    result = installed_project.start()
    assert (Path(result["prefix"]), result["uv_calls"]) == (prefix, [])
    assert "Python has moved" in result["messages"]


def test_the_packages_of_another_python_version_are_replaced(installed_project):
    prefix = Path(installed_project.start()["prefix"])
    state_path = prefix / "xclass-state.json"
    state_path.write_text(json.dumps(json.loads(state_path.read_bytes()) | {"abi": "older"}), encoding="utf-8")
    (prefix / "old-package").mkdir()
    assert list_targets(installed_project.start()["uv_calls"]) == ["requirements/runtime.txt", "."]
    assert not (prefix / "old-package").exists()


def test_a_failure_names_its_cause_and_the_next_start_recovers(installed_project):
    (installed_project.directory / "requirements/runtime.txt").write_bytes(b"# before a failure")
    error = "failed to write: No space left on device (os error 28)"
    messages = installed_project.start(expected_status=1, FAKE_UV_ERROR=error)["messages"]
    assert error in messages and "The disk is full" in messages and "Traceback" not in messages
    assert list_targets(installed_project.start()["uv_calls"]) == ["requirements/runtime.txt"]


def test_a_killed_install_is_repeated_in_full(installed_project):
    blocking_file = installed_project.directory / "requirements/runtime.txt"
    blocking_file.write_bytes(b"# before a kill")
    installed_project.log_path.unlink()
    process = installed_project.spawn(FAKE_UV_BLOCKING_FILE=str(blocking_file))
    installed_project.wait_for_uv(process)
    children = psutil.Process(process.pid).children(recursive=True)
    for each in [process, *children]:
        each.kill()
    process.communicate()
    (call,) = installed_project.start()["uv_calls"]
    assert "--reinstall" in call["arguments"]


def test_simultaneous_starts_install_once(tmp_path):
    project = Project(tmp_path)
    blocking_file = tmp_path / "block"
    blocking_file.touch()
    try:
        first = project.spawn(FAKE_UV_BLOCKING_FILE=str(blocking_file))
        project.wait_for_uv(first)
        second = project.spawn()
        assert "Waiting for the install" in second.stderr.readline()
    finally:
        blocking_file.unlink()
    assert [json.loads(process.communicate()[0])["arguments"] for process in (first, second)] == [["lab"], ["lab"]]
    assert list_targets(project.read_uv_calls()) == ["requirements/runtime.txt", "."]
