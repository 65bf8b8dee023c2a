"""Every explorer, at every corner of its controls."""

import itertools
import pkgutil
from importlib import import_module

import numpy as np
import pytest
from matplotlib.collections import QuadMesh
from matplotlib.lines import Line2D
from matplotlib.patches import StepPatch

from xclass.views import chapters
from xclass.views.charts import Chart
from xclass.views.explorer import Explorer, create_slider
from xclass.views.progress_bar import ProgressBar

MODULES = [import_module(f"{chapters.__name__}.{module.name}") for module in pkgutil.iter_modules(chapters.__path__)]
FACTORIES = [
    factory
    for module in MODULES
    for name, factory in vars(module).items()
    if name.startswith("explore_") and factory.__annotations__["return"] is Explorer
]
MIN_PEAK_SHADE = 0.25  # the position on the color scale below which a heat map looks blank


@pytest.fixture(scope="module", params=FACTORIES, ids=lambda factory: f"{factory.__module__}.{factory.__name__}")
def explorer(request):
    return request.param()


def list_extreme_values(control):
    return list(control.options) if hasattr(control, "options") else [control.min, control.max]


def is_within_axes(artist):
    """Return whether every finite point of a line or a histogram is inside its axes."""
    points = artist.get_transform().transform(artist.get_path().vertices)
    x, y = artist.axes.transAxes.inverted().transform(points[np.isfinite(points).all(axis=1)]).T
    return bool((np.abs(np.append(x, y) - 0.5) <= 0.5 + 1e-9).all())


def test_every_control_changes_the_image(explorer):
    for control in explorer.controls.values():
        initial_value, images = control.value, {bytes(explorer.image.value)}
        for value in [*list_extreme_values(control), initial_value]:
            control.value = value
            assert explorer.error_output.value == "", (control.description, value)
            images.add(bytes(explorer.image.value))
        assert len(images) > 1, control.description


def test_no_corner_clips_a_point_or_blanks_or_saturates_a_heat_map(explorer):
    for corner in itertools.product(*map(list_extreme_values, explorer.controls.values())):
        caption = explorer.update(**dict(zip(explorer.controls, corner, strict=True)))
        artists = explorer.chart.animated_artists
        clipped = [each for each in artists if isinstance(each, Line2D | StepPatch) and not is_within_axes(each)]
        assert len(clipped) == caption.count("leaves the map"), corner  # chapter 10 shows iterations that diverge
        for mesh in (each for each in artists if isinstance(each, QuadMesh)):
            assert MIN_PEAK_SHADE <= mesh.norm(mesh.get_array()).max() <= 1 + 1e-9, corner


def test_a_progress_bar_appears_only_for_slow_work():
    quick, slow = ProgressBar(), ProgressBar()
    quick.start_time += 60
    slow.start_time -= 60
    quick(1, 4)
    slow(1, 4)
    assert (quick.bar, slow.bar.value) == (None, 0.25)
    slow(4, 4)
    assert slow.bar.comm is None


def test_an_error_in_an_update_is_shown_until_the_next_update():
    explorer = Explorer("Test", Chart("Empty"), lambda x: str(1 / x), x=create_slider("x", 1, 0, 2, 1))
    explorer.controls["x"].value = 0
    assert "division by zero" in explorer.error_output.value
    explorer.controls["x"].value = 2
    assert explorer.error_output.value == ""
