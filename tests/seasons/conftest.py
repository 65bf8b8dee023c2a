import pytest
from helpers.season import create_season


@pytest.fixture
def directory(tmp_path):
    return create_season(tmp_path / "season")
