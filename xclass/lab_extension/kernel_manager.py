"""Starting kernels from a spare process that has already imported the workbook's libraries."""

import asyncio
import atexit
import json
import os
import sys
from subprocess import PIPE, Popen
from typing import Any, override

from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpec, KernelSpecManager
from jupyter_client.launcher import launch_kernel
from jupyter_client.provisioning import LocalProvisioner
from jupyter_server.services.kernels.kernelmanager import ServerKernelManager

_KERNEL_COMMAND = [sys.executable, "-P", "-m", f"{__package__}.kernel"]
_SPARE_DELAY_SECONDS = 3  # the notebook that took the last spare has the CPU first
_spare_processes: list[Popen[bytes]] = []


def start_spare_process() -> None:
    """Start a spare kernel process, unless there is one. If the server is killed, it exits as its stdin closes."""
    if not _spare_processes:
        _spare_processes.append(launch_kernel([*_KERNEL_COMMAND, "--spare"], stdin=PIPE))


@atexit.register
def _stop_spare_processes() -> None:
    for process in _spare_processes:
        process.kill()
        process.wait()


class _SpareProvisioner(LocalProvisioner):
    @override
    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        asyncio.get_running_loop().call_later(_SPARE_DELAY_SECONDS, start_spare_process)
        process = _spare_processes.pop() if _spare_processes else None
        if process is None or process.poll() is not None:
            return await super().launch_kernel(cmd, **kwargs)
        self.cwd = kwargs.get("cwd") or os.getcwd()
        # Only additions are sent, because the spare has values of its own for JPY_PARENT_PID and others.
        environment = dict(kwargs["env"].items() - os.environ.items())
        request = {"arguments": cmd[len(_KERNEL_COMMAND) :], "directory": str(self.cwd), "environment": environment}
        assert process.stdin
        with process.stdin:
            process.stdin.write(json.dumps(request).encode())
        self.process, self.pid = process, process.pid
        self.pgid = None if sys.platform == "win32" else process.pid  # `launch_kernel` makes it a group leader
        return self.connection_info


class WorkbookKernelManager(ServerKernelManager):
    """Launches the native kernel from the spare process, also on a restart. Other kernels start as usual."""

    @override
    async def _async_pre_start_kernel(self, **kwargs: Any) -> tuple[list[str], dict[str, Any]]:
        if self.provisioner is None and self.kernel_name == NATIVE_KERNEL_NAME:
            self.provisioner = _SpareProvisioner(
                kernel_id=kwargs.get("kernel_id"), kernel_spec=self.kernel_spec, parent=self
            )
        return await super()._async_pre_start_kernel(**kwargs)


class WorkbookKernelSpecManager(KernelSpecManager):
    """Makes the native kernel this interpreter's, even if the user has installed another kernelspec with its name."""

    @override
    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        if kernel_name == NATIVE_KERNEL_NAME:
            spec.argv, spec.env = [*_KERNEL_COMMAND, "-f", "{connection_file}"], {}
        return spec
