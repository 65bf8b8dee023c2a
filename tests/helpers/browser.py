"""Real JupyterLab, started by `xclass lab`, in Chromium."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import Request, urlopen

import nbformat
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@contextmanager
def open_chromium(**options):
    """A page. Without Chromium the test skips, unless XCLASS_REQUIRE_BROWSER is set."""
    found = os.environ.get("XCLASS_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not found:
        reason = "Chromium is not on PATH; install it, or set XCLASS_CHROMIUM to Chrome or Edge"
        (pytest.fail if os.environ.get("XCLASS_REQUIRE_BROWSER") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=["--disable-quic"])
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 900}, **options})
        page.set_default_timeout(60_000)
        yield page
        browser.close()


class Lab:
    """`with Lab(page, folder) as lab:` is one day's use of the workbook."""

    def __init__(self, page, folder, dark=False, project_directory=None):
        """`project_directory` is a checkout to run in place of the installed package."""
        self.page, self.folder, self.dark, self.project_directory = page, folder, dark, project_directory

    def __enter__(self):
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        private = self.private_directory = Path(self.scratch.name)
        if self.dark:
            themes = private / "config/lab/user-settings/@jupyterlab/apputils-extension/themes.jupyterlab-settings"
            themes.parent.mkdir(parents=True)
            themes.write_text('{"theme": "JupyterLab Dark"}', encoding="utf-8")
        places = {f"JUPYTER_{name}_DIR": str(private / name.lower()) for name in ("CONFIG", "DATA", "RUNTIME")}
        command = [sys.executable, "-m", "xclass", "lab", str(self.folder), "--no-browser", "--port", "0"]
        with (private / "log").open("wb") as log:
            environment = {**os.environ, **places}
            if self.project_directory:
                environment["PYTHONPATH"] = str(self.project_directory)
            self.process = subprocess.Popen(
                command, cwd=self.project_directory, env=environment, stdout=log, stderr=log
            )
        for _ in range(900):
            # Jupyter writes its details a moment before it listens, and may be part way through them.
            with suppress(StopIteration, ValueError, ConnectionRefusedError):
                self.server = json.loads(next(private.glob("runtime/jpserver-*.json")).read_bytes())
                socket.create_connection(("127.0.0.1", self.server["port"])).close()
                return self
            if self.process.poll() is not None:
                break
            time.sleep(0.1)
        self.process.kill()
        pytest.fail(f"JupyterLab did not start:\n{(private / 'log').read_text(encoding='utf-8')}")

    def __exit__(self, *_):
        try:
            self.page.goto("about:blank")
            urlopen(Request(f"{self.server['url']}api/shutdown?token={self.server['token']}", b""), timeout=20).close()
            self.process.wait(30)
        finally:
            self.process.kill()
            self.scratch.cleanup()

    @property
    def notebook(self):
        return self.page.locator(".jp-NotebookPanel:has(.jp-Notebook:visible)")

    def open(self, name=None):
        """A notebook by its path, or else wherever a learner lands."""
        self.load_page(name)
        self.wait_until_settled()

    def load_page(self, name):
        # In a workspace of its own, or a tab restored from an earlier visit could take the focus.
        path = f"lab/workspaces/{uuid.uuid4().hex}/tree/{name}" if name else ""
        self.page.goto(f"{self.server['url']}{path}?token={self.server['token']}")
        expect(self.notebook).to_be_visible()

    def wait_until_settled(self):
        """Wait until the visible notebook has run itself, or has asked for approval."""
        expect(self.notebook).to_have_attribute("data-xc-state", re.compile("live|needs-approval"))
        # Cells below the fold are attached only as the browser falls idle, and checks must see them all.
        expect(self.notebook.locator(".xc-attaching")).to_have_count(0)

    @property
    def contents(self):
        return self.page.get_by_role("navigation", name="Workbook contents")

    @property
    def current_tab(self):
        return self.page.locator("#jp-main-dock-panel .lm-TabBar-tab.lm-mod-current")

    @property
    def run_button(self):
        return self.notebook.get_by_role("button", name="Run this page")

    def open_cells(self, *sources):
        """Open and run a new notebook with one code cell for each source."""
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source.strip()) for source in sources])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3 (ipykernel)"}
        self.path = f"{uuid.uuid4().hex}.ipynb"
        nbformat.write(notebook, self.folder / self.path)
        self.open(self.path)
        self.run_all()

    def reopen(self):
        """Close the page, shut its kernels down, and open and run the notebook of `open_cells` again."""
        self.page.goto("about:blank")
        for session in self._call_api("GET", "sessions").json():
            self._call_api("DELETE", f"sessions/{session['id']}")
        self.open(self.path)
        self.run_all()

    def shut_down_kernels(self):
        """Shut every kernel down behind the page's back, as the server's idle timeout does."""
        for kernel in self._call_api("GET", "kernels").json():
            self._call_api("DELETE", f"kernels/{kernel['id']}")

    def _call_api(self, method, path):
        return self.page.request.fetch(f"{self.server['url']}api/{path}?token={self.server['token']}", method=method)

    @contextmanager
    def block_kernel(self):
        """Suspend every kernel process for the duration of the block, so that no message is answered."""
        kernels = psutil.Process(self.process.pid).children(recursive=True)
        assert kernels
        for kernel in kernels:
            kernel.suspend()
        try:
            yield
        finally:
            for kernel in kernels:
                kernel.resume()

    def wait_until(self, predicate):
        for _ in range(600):
            if predicate():
                return
            self.page.wait_for_timeout(100)
        pytest.fail("The condition was still false after 60 s.")

    def click_menu_item(self, title, item):
        self.page.get_by_role("menuitem", name=title, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def run_all(self):
        """Run every cell, with the notebook's own button if it shows one."""
        if self.run_button.is_visible():
            self.run_button.click()
            expect(self.notebook).to_have_attribute("data-xc-state", "live")
        else:
            self.click_menu_item("Run", "Run All Cells")
        expect(self.notebook.locator(".xc-card").first).to_be_attached()
        expect(self.notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)

    def find_card(self, text):
        card = self.notebook.locator(".xc-card", has_text=text).first
        card.scroll_into_view_if_needed()
        return card

    def list_faults(self):
        """Raw LaTeX and widget errors on the page."""
        return self.notebook.evaluate(
            r"""notebook => {
                const copy = notebook.cloneNode(true);
                const errors = [...copy.querySelectorAll('mjx-merror')].map(each => each.title);
                copy.querySelectorAll('.cm-editor, style, mjx-container, code').forEach(each => each.remove());
                const raw = /\\[a-zA-Z(\[]+|\$\S*|model not found|Error displaying|javascript error|did not work/g;
                return errors.concat(copy.textContent.match(raw) || []);
            }"""
        )

    def expect_no_faults(self):
        for _ in range(100):  # typesetting goes on for a moment after the last cell
            if not self.list_faults():
                return
            self.page.wait_for_timeout(300)
        assert self.list_faults() == []
