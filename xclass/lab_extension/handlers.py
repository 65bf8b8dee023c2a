"""The Jupyter Server extension: the endpoints under /xclass/. Each one requires the server's token."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_escape, url_path_join
from tornado.web import HTTPError, authenticated

from xclass.book import find_section, get_source_directory
from xclass.lab_extension.contents import START_NOTEBOOK, build_contents, summarize_progress
from xclass.lab_extension.inspection import inspect_notebook
from xclass.lab_extension.kernel_manager import start_spare_process
from xclass.lab_extension.positions import PositionStore
lazy from xclass.progress.plan_log import mark_section_read

# One thread, because the event log is not thread-safe.
_PROGRESS_EXECUTOR = ThreadPoolExecutor(1)


class _WorkbookHandler(JupyterHandler):
    @property
    def positions(self) -> PositionStore:
        return PositionStore(Path(self.contents_manager.root_dir))

    def get_body_field(self, name: str, is_valid: Callable[[Any], bool]) -> Any:
        """Return the field `name` of the JSON body, or respond with status 400 unless it satisfies `is_valid`."""
        body = self.get_json_body()
        if not (isinstance(body, dict) and is_valid(body.get(name))):
            raise HTTPError(400, f"The field {name} of the request body is missing or has the wrong type.")
        return body[name]


class _ContinueHandler(_WorkbookHandler):
    @authenticated
    def get(self) -> None:
        path = url_escape(self.positions.find_last_read() or START_NOTEBOOK)
        self.redirect(f"{url_path_join(self.base_url, 'lab/tree', path)}?{self.request.query}")


class _ContentsHandler(_WorkbookHandler, APIHandler):
    @authenticated
    def get(self) -> None:
        self.finish(json.dumps(asdict(build_contents())))


class _PositionsHandler(_WorkbookHandler, APIHandler):
    @authenticated
    def get(self) -> None:
        positions = self.positions
        self.finish(json.dumps({"positions": positions.read_positions(), "last_read": positions.find_last_read()}))

    @authenticated
    def post(self) -> None:
        self.positions.write_position(
            self.get_body_field("path", lambda value: isinstance(value, str)),
            self.get_body_field("position", lambda value: isinstance(value, dict)),
        )
        self.get()


class _ProgressHandler(_WorkbookHandler, APIHandler):
    @authenticated
    async def get(self) -> None:
        await self._send_summary()

    @authenticated
    async def post(self) -> None:
        """Mark a section as read, and respond as `get` does."""
        number = self.get_body_field("section", lambda value: isinstance(value, str) and bool(find_section(value)))
        await asyncio.wrap_future(_PROGRESS_EXECUTOR.submit(mark_section_read, number))
        await self._send_summary()

    async def _send_summary(self) -> None:
        self.finish(json.dumps(await asyncio.wrap_future(_PROGRESS_EXECUTOR.submit(summarize_progress))))


class _InspectionHandler(_WorkbookHandler, APIHandler):
    @authenticated
    def post(self) -> None:
        inspection = inspect_notebook(
            self.get_body_field("sources", lambda value: isinstance(value, list) and set(map(type, value)) <= {str})
        )
        if get_source_directory() == Path(self.contents_manager.root_dir).resolve():
            # In a checkout that is its own workbook, an edited or received notebook would count as shipped.
            inspection = replace(inspection, is_original=False)
        self.finish(json.dumps(asdict(inspection)))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    handlers = {
        "continue": _ContinueHandler,
        "contents": _ContentsHandler,
        "positions": _PositionsHandler,
        "progress": _ProgressHandler,
        "inspection": _InspectionHandler,
    }
    routes = [(url_path_join(server.base_url, "xclass", name), handler) for name, handler in handlers.items()]
    server.web_app.add_handlers(".*", routes)
    start_spare_process()
