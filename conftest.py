import os
import tempfile

import pytest

# Set before any kernel starts, so that no test or notebook can reach a learner's progress.
_home = tempfile.TemporaryDirectory(prefix="xclass-tests-", ignore_cleanup_errors=True)
os.environ["XCLASS_HOME"] = _home.name
# The matrices are small, and parallel workers would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collectstart(collector):
    """Each notebook starts from an empty store, whatever ran before it."""
    if collector.path.suffix == ".ipynb":
        start_kernel = collector.setup

        def setup():
            os.environ["XCLASS_HOME"] = tempfile.mkdtemp(dir=_home.name)
            start_kernel()

        collector.setup = setup


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XCLASS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
