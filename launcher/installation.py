"""Installing the pinned requirements and the project into its environment."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import tomllib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from launcher.environment import Environment, lock_environments, select_environment
from launcher.errors import InstallError
lazy from launcher.pip_settings import parse_pip_settings, translate_pip_settings

# Importing these compiles the bytecode that a first session needs, and builds Matplotlib's
# font cache. Each group has its own process.
PRELOADED_MODULES = (
    ("jupyterlab.labapp", "ipykernel.kernelapp", "anywidget"),
    ("matplotlib.pyplot", "sympy"),
    ("pandas", "scipy.stats"),
)
_IN_PROGRESS = "in progress"


@dataclass(frozen=True)
class _Step:
    name: str  # its key in the environment's state
    description: str
    fingerprint: str  # a hash of its inputs; it runs again when this changes
    run: Callable[[], object]


def ensure_installed(project_directory: Path, extras: Sequence[str] = ()) -> Environment:
    """Return the environment of `project_directory`, after installing whatever is missing or out of date.

    Args:
        project_directory: The directory of pyproject.toml.
        extras: The names of further files in `requirements/` to install.

    Raises:
        InstallError: A subprocess failed.
        OSError: A file could not be read or written.
    """
    with lock_environments(project_directory):
        environment = select_environment(project_directory)
        _Installer(project_directory, environment).install(extras)
    return environment


class _Installer:
    def __init__(self, project_directory: Path, environment: Environment) -> None:
        self.project_directory = project_directory
        self.environment = environment
        self.initial_state: dict[str, str] = {}

    def install(self, extras: Sequence[str]) -> None:
        start_time = time.monotonic()
        self._ensure_interpreter()
        self.initial_state = self.environment.read_state()
        steps = [step for step in self._list_steps(extras) if self.initial_state.get(step.name) != step.fingerprint]
        for number, step in enumerate(steps, 1):
            _print_message(f"[{number}/{len(steps)}] {step.description}...")
            self.environment.update_state(owner=str(self.project_directory), **{step.name: _IN_PROGRESS})
            step.run()
            self.environment.update_state(**{step.name: step.fingerprint})
        if steps:
            _print_message(f"Installed in {time.monotonic() - start_time:.0f} s.")

    def _ensure_interpreter(self) -> None:
        """Create the environment if its Python does not run, keeping its packages if they suit this Python."""
        installed_abi = self.environment.read_state().get("abi")
        current_abi = sysconfig.get_config_var("EXT_SUFFIX")
        # A working environment of another Python version is kept until its libraries must be installed again.
        is_current = self.environment.read_state().get("runtime") == self._hash_requirements("runtime")
        if installed_abi and (is_current or installed_abi == current_abi) and self._probe_abi() == installed_abi:
            return
        self.environment.update_state(owner=str(self.project_directory))
        if installed_abi == current_abi:
            _print_message("Python has moved or been upgraded. Reconnecting the workbook to it...")
            for path in self.environment.python.parent.iterdir():
                if path.is_symlink():  # `venv` would keep these links to the old Python
                    path.unlink()
        else:
            _print_message(f"Installing the workbook in {self.environment.directory}. This needs the internet, once.")
            self.environment.clear()
        self._run_command([sys.executable, "-I", "-m", "venv", "--without-pip", self.environment.directory])
        self.environment.update_state(owner=str(self.project_directory), abi=current_abi)

    def _probe_abi(self) -> str | None:
        """Return the extension-module suffix of the environment's Python, or None if it does not run there."""
        program = (
            "import sys, sysconfig; print(sys.prefix != sys.base_prefix and sysconfig.get_config_var('EXT_SUFFIX'))"
        )
        try:
            return self._run_command([self.environment.python, "-I", "-S", "-c", program]).strip()
        except InstallError, OSError:
            return None

    def _list_steps(self, extras: Sequence[str]) -> list[_Step]:
        def create_step(name: str, description: str, run: Callable[[], object]) -> _Step:
            return _Step(name, description, self._hash_requirements(name), run)

        installer = create_step("installer", "Downloading the installer", self._install_uv)
        runtime = create_step("runtime", "Downloading the libraries", partial(self._install_requirements, "runtime"))
        return [
            installer,
            runtime,
            _Step("project", "Adding the workbook", self._hash_project(), self._install_project),
            _Step("preload", "Preparing the first start", runtime.fingerprint, self._preload_modules),
            *(
                create_step(name, f"Downloading the {name} tools", partial(self._install_requirements, name))
                for name in extras
            ),
        ]

    def _hash_requirements(self, name: str) -> str:
        return _hash_files([self.project_directory / f"requirements/{name}.txt"])

    def _hash_project(self) -> str:
        """Return a hash of what an editable install records or copies: the paths, the metadata and shared data."""
        pyproject = self.project_directory / "pyproject.toml"
        table = tomllib.loads(pyproject.read_text(encoding="utf-8"))
        for key in ("tool", "hatch", "build", "targets", "wheel", "shared-data"):
            table = table.get(key, {})
        sources = [self.project_directory / name for name in table]
        files = [path for source in sources for path in [source, *sorted(source.rglob("*"))] if path.is_file()]
        return f"{_hash_files([pyproject, *files])} {self.project_directory}"

    def _install_uv(self) -> None:
        python = self.environment.python
        if self.initial_state.get("installer") == _IN_PROGRESS:  # `ensurepip` would accept a partly written pip
            for path in self.environment.directory.glob("[Ll]ib/**/site-packages/pip-*.dist-info"):
                shutil.rmtree(path)
        self._run_command([python, "-I", "-m", "ensurepip", "--default-pip"])
        # These override settings under which pip would install elsewhere, or wait for a reply that nobody sees.
        variables = self.environment.build_variables() | {"PIP_USER": "0", "PIP_NO_INPUT": "1"}
        options = ["--ignore-installed", "--only-binary=:all:", "--disable-pip-version-check", "--retries=2"]
        self._run_command(
            [python, "-I", "-m", "pip", "install", *options, "-r", "requirements/installer.txt"], variables
        )

    def _install_requirements(self, name: str) -> None:
        # An interrupted install may have left a package that is registered but incomplete.
        options = ["--reinstall"] if self.initial_state.get(name) == _IN_PROGRESS else []
        self._run_uv([*options, "--only-binary=:all:", "-r", f"requirements/{name}.txt"])

    def _install_project(self) -> None:
        self._run_uv(["--offline", "--no-build-isolation", "--reinstall", "--editable", "."])

    def _preload_modules(self) -> None:
        commands = [[self.environment.python, "-I", "-c", f"import {', '.join(group)}"] for group in PRELOADED_MODULES]
        with ThreadPoolExecutor() as executor:
            list(executor.map(self._run_command, commands))

    @cached_property
    def _uv_settings(self) -> tuple[list[str], dict[str, str]]:
        listing = self._run_command([self.environment.python, "-I", "-X", "utf8", "-m", "pip", "config", "list"])
        return translate_pip_settings(parse_pip_settings(listing), self.environment.build_variables())

    def _run_uv(self, arguments: Sequence[str]) -> None:
        options, variables = self._uv_settings
        python = self.environment.python
        command = ["-I", "-m", "uv", "pip", "install", "--python", str(python), "--no-deps", "--color=never"]
        self._run_command([python, *command, *options, *arguments], variables)

    def _run_command(self, command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> str:
        """Run `command` in the project directory, reporting its downloads, and return its output."""
        lines = []
        with subprocess.Popen(
            command,
            cwd=self.project_directory,
            env=variables or self.environment.build_variables(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                lines.append(line)
                if line.split()[:1] in (["Downloading"], ["Downloaded"]):
                    _print_message(f"      {line.strip()}")
        if process.returncode:
            raise InstallError("".join(lines).strip() or f"{command[0]} exited with status {process.returncode}.")
        return "".join(lines)


def _hash_files(paths: Sequence[Path]) -> str:
    return hashlib.sha256(b"\0".join(os.fsencode(path.name) + path.read_bytes() for path in paths)).hexdigest()


def _print_message(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
