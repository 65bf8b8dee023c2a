"""Figures that display themselves, in one style."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import QuadMesh
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from xclass.formatting import format_number
from xclass.views.colors import BLUE, GRAY, INK, PALETTE

SHADES = LinearSegmentedColormap.from_list("shades", ["#ffffff", "#8ec4e8", BLUE, "#06294d"])
# JupyterLab gives an output with this metadata the class that `figures.css` selects.
LIGHT_IMAGE_METADATA = {"needs_background": "light"}
_DPI, _STATIC_DPI = 100, 150


class Chart:
    """A figure of `width` by `height` inches, with a grid of `columns` by `rows` axes.

    `description` is its alternative text. `subplot_options` go to `Figure.subplots`.
    """

    def __init__(
        self,
        description: str,
        width: float = 7,
        height: float = 3.2,
        columns: int = 1,
        rows: int = 1,
        **subplot_options: Any,
    ) -> None:
        self.description = description
        self.figure = Figure((width, height), dpi=_DPI, facecolor="white", layout="constrained")
        self.canvas = FigureCanvasAgg(self.figure)
        self.axes: list[Axes] = list(self.figure.subplots(rows, columns, squeeze=False, **subplot_options).flat)
        for axes in self.axes:
            axes.spines[["top", "right"]].set_visible(False)
            axes.set_prop_cycle(color=PALETTE)
            axes.tick_params(labelsize=9, color=GRAY)
        self.animated_artists: list[Artist] = []
        self._background: Any = None

    def set_animated_artists(self, artists: Iterable[Artist]) -> None:
        """Declare the `artists` that change. `render_frame` redraws only those, over a cached background."""
        self.animated_artists = list(artists)
        for artist in self.animated_artists:
            artist.set_animated(True)
        self.invalidate_background()

    def invalidate_background(self) -> None:
        """Make the next frame redraw everything, as it must when limits or ticks change."""
        self._background = None

    def set_limits(self, axes: Axes, **limits: tuple[float, float]) -> None:
        """Set the `xlim` or `ylim` of `axes`, and invalidate the background if that changes it."""
        if any(getattr(axes, f"get_{name}")() != limit for name, limit in limits.items()):
            axes.set(**limits)
            self.invalidate_background()

    def render_frame(self) -> bytes:
        """Return the current state of the figure as a PNG."""
        if self._background is None:
            self._draw_figure()
            self._background = self.canvas.copy_from_bbox(self.figure.bbox)
        self.canvas.restore_region(self._background)
        for artist in self.animated_artists:
            self.figure.draw_artist(artist)
        return self._encode_png(compress_level=1)

    def _draw_figure(self) -> None:
        self.canvas.draw()
        self.figure.set_layout_engine("none")  # the axes must not move between frames

    def _encode_png(self, compress_level: int) -> bytes:
        png = BytesIO()
        image = Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")
        image.save(png, "png", compress_level=compress_level)
        return png.getvalue()

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, bytes], dict[str, Any]]:
        # `savefig` would traverse the figure twice.
        self.figure.set_dpi(_STATIC_DPI)
        self._draw_figure()
        png = self._encode_png(compress_level=3)
        self.figure.set_dpi(_DPI)
        image_metadata = {"width": round(self.figure.get_figwidth() * _DPI), "alt": self.description}
        return {"image/png": png}, {"image/png": image_metadata, **LIGHT_IMAGE_METADATA}

    def __repr__(self) -> str:
        return self.description


def draw_cell_label(axes: Axes, x: float, y: float, text: str = "", size: float = 8, color: str = INK) -> Text:
    """Draw `text` centered on (`x`, `y`). It lies inside `axes`, so the layout engine need not measure it."""
    return axes.text(x, y, text, ha="center", va="center", size=size, color=color, in_layout=False)


def draw_heat_map(
    axes: Axes, matrix: Any, labels: Sequence[str] = (), vmax: float | None = None, annotate: bool = False
) -> QuadMesh:
    """Draw a square `matrix` on a color scale from 0 to `vmax`, by default its largest entry.

    `labels` name the rows and columns, and `annotate` writes each entry in its cell. Returns the mesh.
    """
    values = np.array(matrix, dtype=float)
    size, vmax = len(values), vmax or values.max()
    edges = np.arange(size + 1) - 0.5
    mesh = axes.pcolormesh(edges, edges, values, cmap=SHADES, vmin=0, vmax=vmax, antialiased=False)
    axes.set(aspect="equal", xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5))
    axes.spines[:].set(visible=True, color=GRAY, position=("outward", 1))
    axes.set_xticks(range(len(labels)), labels, rotation=90 if any(len(text) > 3 for text in labels) else 0)
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(length=0, labelsize=8)
    if annotate:
        for (i, j), value in np.ndenumerate(values):
            color = "white" if value > 0.5 * vmax else INK if value else GRAY
            draw_cell_label(axes, j, i, format_number(float(f"{value:.3g}")), color=color)
    return mesh


class RelativeHeatMap:
    """A heat map of V with a constant diagonal, shaded by each entry's share of it, so that no scale leaves it blank.

    `artists` are those that `set_matrix` changes.
    """

    def __init__(self, axes: Axes, labels: Sequence[str]) -> None:
        self.mesh = draw_heat_map(axes, np.eye(len(labels)), labels)
        self.mesh.set_norm(PowerNorm(0.5, 0, 1))  # a small share stays visible beside the diagonal
        self.title = axes.set_title("V", size=10)
        axes.figure.colorbar(self.mesh, label="Share of the diagonal", ticks=[0, 0.1, 0.25, 0.5, 1], format="{x:.0%}")
        self.artists = [self.mesh, self.title]

    def set_matrix(self, V: np.ndarray) -> None:
        self.mesh.set_array(V / V[0, 0])
        self.title.set_text(f"V, with {format_number(V[0, 0])} on the diagonal")
