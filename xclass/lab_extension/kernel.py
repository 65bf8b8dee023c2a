"""The workbook's kernel process: ipykernel, with the slow imports done before a notebook asks for it.

It is run with `python -P`, so that no file beside a notebook can shadow a module while the extension runs code.
"""

import gc
import json
import os
import sys
from importlib import import_module

from ipykernel.kernelapp import IPKernelApp

_PRELOADED_MODULES = (
    "xclass.views.card",
    "xclass.views.explorer",
    "xclass.answers.comparison",
    "xclass.exact.model",
    "xclass.design.design",
    "xclass.fitting.result",
    "sympy",
    "pandas",
    "scipy.optimize",
    "scipy.stats",
    "ipykernel.debugger",
)


def wait_for_request() -> list[str]:
    """Preload modules, then apply the JSON launch request on stdin and return its arguments. Exit if stdin closes."""
    # matplotlib reads this on import, which is before ipykernel would set it.
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    gc.disable()
    for name in _PRELOADED_MODULES:
        import_module(name)
    gc.freeze()
    gc.enable()
    request = json.loads(sys.stdin.readline() or sys.exit())
    os.environ.update(request["environment"])
    os.chdir(request["directory"])
    return request["arguments"]


def run_kernel(arguments: list[str]) -> None:
    """Run ipykernel with the command-line `arguments`."""
    app = IPKernelApp.instance()
    app.initialize(arguments)
    assert app.shell
    # ipywidgets does this on import only if a kernel already exists.
    import_module("ipywidgets").register_comm_target()

    def update_import_path(_: object) -> None:
        """Put the working directory on `sys.path` for the code that the user runs, and for no other code."""
        if "" in sys.path:
            sys.path.remove("")
        if not app.kernel.get_parent()["metadata"].get("xclass_automatic"):
            sys.path.append("")

    app.shell.events.register("pre_run_cell", update_import_path)
    app.start()


if __name__ == "__main__":
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # otherwise importing debugpy warns of frozen modules
    run_kernel(wait_for_request() if sys.argv[1:] == ["--spare"] else sys.argv[1:])
