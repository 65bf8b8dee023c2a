import sys
from pathlib import Path, PureWindowsPath

import pytest

from launcher.environment import Environment, get_base_path, select_environment


def create_project(directory):
    directory.mkdir()
    (directory / "start.py").touch()
    return directory


def claim_environment(project_directory):
    environment = select_environment(project_directory)
    environment.update_state(owner=str(project_directory))
    return environment


@pytest.fixture
def base_path(tmp_path, monkeypatch):
    """Share one parent directory between all projects' environments, as on Windows and macOS."""
    monkeypatch.setattr("launcher.environment.get_base_path", lambda _: tmp_path / "venv")
    return tmp_path / "venv"


def test_jupyterlab_fits_windows_path_limit_wherever_the_project_is(monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: PureWindowsPath("C:/Users", "u" * 64))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        base_path = get_base_path(PureWindowsPath("C:/", "p" * 147))
    longest_path_in_jupyterlab = "j" * 137
    assert len(f"{base_path}-99/Lib/site-packages/{longest_path_in_jupyterlab}") <= 259


def test_two_projects_keep_separate_environments_and_a_moved_one_takes_its_own_back(tmp_path, base_path):
    projects = [create_project(tmp_path / name) for name in "ab"]
    first, second = map(claim_environment, projects)
    assert first != second
    assert claim_environment(projects[1].rename(tmp_path / "moved")) == second
    (projects[0] / "start.py").unlink()
    assert select_environment(tmp_path / "moved") == second


@pytest.mark.parametrize(
    ("names", "is_selected"),
    [
        ([], True),
        (["installed", "pyvenv.cfg"], True),
        (["xclass-state.json", "pyvenv.cfg"], True),
        (["pyvenv.cfg"], False),
        (["installed", "thesis.docx"], False),
    ],
)
def test_only_an_empty_directory_or_one_that_start_py_created_is_selected(tmp_path, base_path, names, is_selected):
    base_path.mkdir()
    for name in names:
        (base_path / name).touch()
    assert (select_environment(tmp_path / "project") == Environment(base_path)) == is_selected


@pytest.mark.skipif(sys.platform == "win32", reason="a symbolic link needs a privilege")
def test_symbolic_links_are_neither_selected_nor_followed_when_clearing(tmp_path, base_path):
    target = create_project(tmp_path / "target")
    Environment(target).update_state()
    base_path.symlink_to(target)
    environment = claim_environment(tmp_path / "project")
    assert environment.directory.name == "venv-2"
    (environment.directory / "link").symlink_to(target)
    environment.clear()
    assert (target / "start.py").exists() and environment.is_managed() and environment.read_state() == {}
