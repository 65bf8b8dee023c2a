"""`xclass lab` as a process: configuration, a second start, and shutdown."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest
from tornado.httpclient import HTTPRequest
from tornado.websocket import websocket_connect

from xclass.lab_extension.contents import START_NOTEBOOK

URL_PATTERN = re.compile(r"(http://127\.0\.0\.1:\d+/)\?token=(\w+)\n")


def wait_until(predicate):
    deadline = time.monotonic() + 180
    while not (result := predicate()):
        assert time.monotonic() < deadline, "The condition was still false after 180 s."
        time.sleep(0.1)
    return result


async def wait_for_idle_kernel(websocket_url):
    connection = await websocket_connect(HTTPRequest(websocket_url, request_timeout=120))
    async with asyncio.timeout(120):
        while json.loads(await connection.read_message())["content"].get("execution_state") != "idle":
            pass
    connection.close()


class LabProcess:
    def __init__(self, arguments, environment, log_path):
        self.log_path = log_path
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "xclass", "lab", *arguments, "--port", "0"],
                env=environment,
                stdout=log,
                stderr=log,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )

    def read_log(self):
        return self.log_path.read_text(encoding="utf-8", errors="replace")

    def wait_for_url(self):
        """Return the base URL and the token that the process prints."""
        wait_until(lambda: self.process.poll() is not None or URL_PATTERN.search(self.read_log()))
        match = URL_PATTERN.search(self.read_log())
        assert match, self.read_log()
        return match.groups()

    def call_api(self, path, body=None, token=None):
        url, own_token = self.wait_for_url()
        request = Request(f"{url}api/{path}?token={own_token if token is None else token}", body)
        with urlopen(request, timeout=120) as response:
            return json.load(response)

    def interrupt(self):
        self.process.send_signal(signal.CTRL_BREAK_EVENT if sys.platform == "win32" else signal.SIGINT)
        return self.process.wait(120)

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            if self.process.poll() is None:
                for child in psutil.Process(self.process.pid).children(recursive=True):
                    child.kill()
        self.process.kill()
        self.process.wait()


@pytest.fixture
def start_lab(tmp_path):
    processes = []

    def start(*arguments, **variables):
        directories = {f"JUPYTER_{name}_DIR": str(tmp_path / name.lower()) for name in ("CONFIG", "DATA", "RUNTIME")}
        environment = {**os.environ, **directories, **variables}
        processes.append(LabProcess(map(str, arguments), environment, tmp_path / f"{len(processes)}.log"))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


def test_user_configuration_changes_neither_directory_nor_authentication_nor_kernel(start_lab, tmp_path):
    other_directory = tmp_path / "other"
    kernel_directory = tmp_path / "data/kernels/python3"
    for directory in (other_directory, kernel_directory, tmp_path / "config"):
        directory.mkdir(parents=True)
    kernel_spec = {"argv": ["another-python"], "display_name": "Other", "language": "python"}
    (kernel_directory / "kernel.json").write_text(json.dumps(kernel_spec), encoding="utf-8")
    settings = {"notebook_dir": str(other_directory), "token": "", "base_url": "/other/", "allow_origin": "*"}
    configuration = {
        "ServerApp": settings,
        "NotebookApp": settings,
        "FileContentsManager": {"root_dir": str(other_directory)},
    }
    for name in ("jupyter", "jupyter_server", "jupyter_lab", "jupyter_notebook"):
        (tmp_path / f"config/{name}_config.json").write_text(json.dumps(configuration), encoding="utf-8")

    lab = start_lab(
        tmp_path / "workbook",
        "--no-browser",
        JUPYTER_TOKEN="guessable",
        JUPYTER_PATH=str(tmp_path / "data"),
        JUPYTER_CONFIG_PATH=str(tmp_path / "config"),
        JUPYTERLAB_DIR=str(other_directory),
    )

    assert "notebooks" in [entry["name"] for entry in lab.call_api("contents")["content"]]
    assert lab.call_api("kernelspecs")["kernelspecs"]["python3"]["spec"]["display_name"] != "Other"
    for token in ("", "guessable"):
        with pytest.raises(HTTPError, match="403") as refusal:
            lab.call_api("contents", token=token)
        with refusal.value as response:
            assert "Access-Control-Allow-Origin" not in response.headers
    url, token = lab.wait_for_url()
    with urlopen(f"{url}lab?token={token}", timeout=120) as page:
        assert b"jupyter-config-data" in page.read()
    (server_info,) = (tmp_path / "runtime").glob("jpserver-*.json")
    sockets = psutil.Process(json.loads(server_info.read_bytes())["pid"]).net_connections()
    assert {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_one_interrupt_stops_server_and_kernels_and_nothing_is_logged(start_lab, tmp_path):
    lab = start_lab(tmp_path / "workbook", "--no-browser")
    assert lab.call_api(f"contents/{START_NOTEBOOK}")["type"] == "notebook"
    kernel_id = lab.call_api("kernels", b"{}")["id"]
    url, token = lab.wait_for_url()
    asyncio.run(
        wait_for_idle_kernel(f"{url.replace('http', 'ws')}api/kernels/{kernel_id}/channels?token={token}&session_id=1")
    )
    children = psutil.Process(lab.process.pid).children(recursive=True)
    assert children

    assert lab.interrupt() == 0
    assert psutil.wait_procs(children, timeout=10)[1] == []
    assert [line.split()[0] for line in lab.read_log().splitlines()] == ["Your", "Open"], lab.read_log()
    assert list((tmp_path / "runtime").glob("jpserver-*.json")) == []


def test_simultaneous_starts_share_one_server_and_a_killed_server_is_replaced(start_lab, tmp_path):
    labs = [start_lab(tmp_path / path, "--no-browser") for path in ("workbook", "home/../workbook")]
    assert labs[0].wait_for_url() == labs[1].wait_for_url()
    (second,) = wait_until(lambda: [lab for lab in labs if lab.process.poll() is not None])
    assert second.process.returncode == 0
    assert "already running" in second.read_log()

    for lab in labs:
        lab.kill()
    replacement = start_lab(tmp_path / "workbook", "--no-browser")
    assert replacement.wait_for_url() != second.wait_for_url()
    assert replacement.call_api("status")["kernels"] == 0


@pytest.mark.skipif(sys.platform == "win32", reason="BROWSER is split by POSIX quoting rules")
def test_each_start_opens_the_browser_without_the_token_in_its_arguments(start_lab, tmp_path):
    calls = tmp_path / "calls"
    calls.touch()
    browser = f"sh -c 'echo $0 >> \"{calls}\"' %s"
    _, token = start_lab(tmp_path / "workbook", BROWSER=browser).wait_for_url()
    assert start_lab(tmp_path / "workbook", BROWSER=browser).process.wait(120) == 0

    wait_until(lambda: len(calls.read_bytes().split()) == 2)
    (uri,) = set(calls.read_text(encoding="utf-8").split())
    assert token not in uri
    with urlopen(uri) as page:
        assert f"xclass/continue?token={token}" in page.read().decode()
