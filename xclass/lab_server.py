"""Running JupyterLab on the learner's workbook."""

import hashlib
import json
import logging
import os
import secrets
import shutil
import signal
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

lazy from filelock import FileLock, Timeout
lazy from jupyter_core.paths import jupyter_config_dir, jupyter_runtime_dir
lazy from jupyter_server.serverapp import ServerApp
lazy from jupyterlab.commands import get_user_settings_dir
lazy from jupyterlab.labapp import LabApp
lazy from tornado.ioloop import PeriodicCallback
lazy from tornado.platform.asyncio import BaseAsyncIOLoop

from xclass.lab_extension.options import list_extension_options
from xclass.workspace import sync_notebooks

# Jupyter finds server extensions through configuration files, which are not read. So each must be listed here.
_SERVER_EXTENSIONS = ("jupyter_lsp", "jupyter_server_terminals", "xclass.lab_extension.handlers")
# These only say where Jupyter keeps its own state. Every other JUPYTER* variable is removed.
_STATE_VARIABLES = {"JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_PLATFORM_DIRS"}
_STARTUP_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class _RuntimeFiles:
    """The files through which a second start finds the server of one workbook directory."""

    lock: Path  # locked while the server process lives
    server_info: Path  # Jupyter's JSON record of the URL and token
    redirect_page: Path  # opened in place of the URL, which keeps the token out of the browser's command line


def strip_widgets(notebook: dict[str, Any]) -> None:
    """Remove widget views and state from `notebook`, leaving each static fallback.

    A saved widget would reopen as "model not found".
    """
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        if "outputs" in cell:
            cell["outputs"] = [output for output in cell["outputs"] if output.get("data", True)]


def prepare_for_save(model: dict[str, Any], **_: object) -> None:
    """Strip the widgets from a notebook that is about to be saved. This is Jupyter's `pre_save_hook`."""
    if model["type"] == "notebook":
        strip_widgets(model["content"])


def open_workbook(workbook_directory: Path, port: int | None = None, open_browser: bool = True) -> None:
    """Update the notebooks in `workbook_directory` and serve them until Ctrl+C, or reopen their running server.

    The server listens on the loopback address only, and requires a random token.

    Args:
        workbook_directory: Created if it does not exist.
        port: The first port to try. 0 means any free port, and None means Jupyter's default.
        open_browser: Whether to open the URL as well as print it.
    """
    workbook_directory = workbook_directory.resolve()
    files = _get_runtime_files(workbook_directory)
    lock = FileLock(files.lock, blocking=False)
    deadline = time.monotonic() + _STARTUP_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        try:
            lock.acquire()
        except Timeout:
            # The other process has no complete record while it is starting or stopping.
            with suppress(OSError, ValueError):
                server_info = json.loads(files.server_info.read_bytes())
                print(f"The workbook in {workbook_directory} is already running in another window.")
                _open_url(server_info, files, open_browser)
                return
            time.sleep(0.2)
        else:
            try:
                return _run_server(workbook_directory, files, port, open_browser)
            finally:
                lock.release()
    raise TimeoutError("Another start of the workbook is not responding. Close its window, then start again.")


def _get_runtime_files(workbook_directory: Path) -> _RuntimeFiles:
    runtime_directory = Path(jupyter_runtime_dir())
    runtime_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    workbook_directory.mkdir(parents=True, exist_ok=True)
    # The path is case-folded for macOS and Windows; the inode separates names that differ only by case elsewhere.
    identity = f"{workbook_directory.stat().st_ino} {str(workbook_directory).casefold()}"
    stem = runtime_directory / f"jpserver-xclass-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:12]}"
    return _RuntimeFiles(stem.with_suffix(".lock"), stem.with_suffix(".json"), stem.with_suffix(".html"))


def _open_url(server_info: dict[str, Any], files: _RuntimeFiles, open_browser: bool) -> None:
    introduction = "If no browser opens, go to" if open_browser else "Open"
    print(f"{introduction} {server_info['url']}?token={server_info['token']}", flush=True)
    if open_browser:
        # `resolve` undoes Microsoft Store Python's redirection of AppData, which the browser does not share.
        threading.Thread(target=webbrowser.open, args=[files.redirect_page.resolve().as_uri()]).start()


def _run_server(workbook_directory: Path, files: _RuntimeFiles, port: int | None, open_browser: bool) -> None:
    files.server_info.unlink(missing_ok=True)  # left by a server that was killed
    for message in sync_notebooks(workbook_directory):
        print(message)
    print(
        f"Your workbook is in {workbook_directory}. Keep this window open while you work; Ctrl+C ends it.", flush=True
    )
    os.chdir(workbook_directory)
    options = _build_options(workbook_directory, port)
    with _ignore_user_configuration():
        server = LabApp.initialize_server(
            options, info_file=str(files.server_info), browser_open_file=str(files.redirect_page)
        )
        for logger in (server.log, logging.getLogger("tornado.general")):
            logger.addFilter(_is_relevant_record)
        _install_signal_handlers(server)
        server.io_loop.add_callback(_open_url, server.server_info(), files, open_browser)
        server.start()


def _build_options(workbook_directory: Path, port: int | None) -> list[str]:
    """Return JupyterLab's command-line options."""
    return [
        "--ip=127.0.0.1",
        *([] if port is None else [f"--port={port}"]),
        "--no-browser",
        "--allow-root",
        f"--IdentityProvider.token={secrets.token_hex(24)}",
        # Without this, each kernel warns that its sockets are open to eavesdropping.
        "--MappingKernelManager.transport_encryption=auto",
        f"--ServerApp.root_dir={workbook_directory}",
        f"--ServerApp.jpserver_extensions={dict.fromkeys(_SERVER_EXTENSIONS, True)}",
        *list_extension_options(workbook_directory),
        # User settings, such as the theme, are the only part of the user's configuration that applies.
        f"--LabApp.user_settings_dir={get_user_settings_dir()}",
        f"--ContentsManager.pre_save_hook={__name__}.prepare_for_save",
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",
        # An upload past the size would drop the connection, with no message.
        '--ServerApp.tornado_settings={"websocket_max_message_size": 1000000000}',
        "--Application.log_level=WARN",
    ]


@contextmanager
def _ignore_user_configuration() -> Iterator[None]:
    """Hide Jupyter's configuration files and environment variables from this process and its kernels.

    Command-line options are not enough: Jupyter has several aliases for the root directory and for authentication.
    """
    for name in [name for name in os.environ if name.startswith("JUPYTER") and name not in _STATE_VARIABLES]:
        del os.environ[name]
    # The second variable ranks this environment's "python3" kernel above one that the user has registered.
    os.environ.update(JUPYTER_NO_CONFIG="1", JUPYTER_PREFER_ENV_PATH="1")
    empty_directory = jupyter_config_dir()  # a new temporary directory, which Jupyter never removes
    try:
        yield
    finally:
        shutil.rmtree(empty_directory, ignore_errors=True)


def _is_relevant_record(record: logging.LogRecord) -> bool:
    """Reject the warnings that need no action.

    An unsigned notebook's saved outputs are still sanitized. Jupyter's ping timeout must exceed its ping interval, or
    it drops healthy connections. An idle kernel's shutdown is routine.
    """
    return not str(record.msg).startswith(("Notebook %s is not trusted", "The websocket_ping_timeout", "Culling"))


def _install_signal_handlers(server: ServerApp) -> None:
    """Stop `server` and its kernels, without a confirmation prompt, on Ctrl+C or when the terminal closes."""
    signal_names = {"SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"}
    stop_signals = [number for number in signal.Signals if number.name in signal_names]

    def stop_server(*_: object) -> None:
        for number in stop_signals:
            signal.signal(number, signal.SIG_IGN)
        cast(BaseAsyncIOLoop, server.io_loop).asyncio_loop.call_soon_threadsafe(server.stop)

    for number in stop_signals:
        if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:  # `nohup` ignores SIGHUP
            signal.signal(number, stop_server)
    if sys.platform == "win32":
        PeriodicCallback(lambda: None, 250).start()  # a signal does not wake the event loop there
