"""Small plots inside a prompt.

They are SVG text, so a question is the same in a card, a printed sheet and its fingerprint, and takes a millisecond.
"""

import base64
import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from xclass.formatting import format_number

type Points = Sequence[tuple[float, float]]
_WIDTH, _HEIGHT = 330, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 318, 26, 198


@dataclass(frozen=True)
class BoxSummary:
    """What a Tukey box plot shows of one sample."""

    lower_whisker: float
    lower_hinge: float
    median: float
    upper_hinge: float
    upper_whisker: float
    outliers: tuple[float, ...]

    @property
    def height(self) -> float:
        return self.upper_hinge - self.lower_hinge


def summarize_box(values: Iterable[float]) -> BoxSummary:
    """Return the box of `values`, as R's `boxplot.stats` defines it.

    The hinges are the medians of the two halves, and each half includes an odd sample's median. A whisker ends at the
    most extreme value within 1.5 box heights of its hinge. Values beyond that are outliers.
    """
    ordered = sorted(float(value) for value in values)
    if not ordered:
        raise ValueError("values is empty: a box needs at least one value")
    half_count = (len(ordered) + 1) // 2
    lower, upper = statistics.median(ordered[:half_count]), statistics.median(ordered[-half_count:])
    lower_fence, upper_fence = lower - 1.5 * (upper - lower), upper + 1.5 * (upper - lower)
    inliers = [value for value in ordered if lower_fence <= value <= upper_fence]
    outliers = tuple(value for value in ordered if not lower_fence <= value <= upper_fence)
    return BoxSummary(inliers[0], lower, statistics.median(ordered), upper, inliers[-1], outliers)


@dataclass(frozen=True)
class PlotPanel:
    """Dots, solid lines, dashed guides and box plots. With `categories`, x = 0, 1, ... are labelled by them.

    `boxes[i]` is the sample whose box plot is drawn at x = i.
    """

    title: str
    x_label: str
    y_label: str
    dots: Points = ()
    lines: Sequence[Points] = ()
    guides: Sequence[Points] = ()
    categories: Sequence[str] = ()
    boxes: Sequence[Sequence[float]] = ()

    @property
    def points(self) -> list[tuple[float, float]]:
        box_points = [(index, value) for index, values in enumerate(self.boxes) for value in values]
        return [point for series in (self.dots, *self.lines, *self.guides, box_points) for point in series]


class _Axis:
    """A linear map from the range of `values`, with a margin, to the pixels from `start` to `end`."""

    def __init__(self, values: Iterable[float], start: int, end: int) -> None:
        ordered = sorted(round(float(value), 6) for value in values)
        margin = (ordered[-1] - ordered[0]) * 0.06 or 1
        self.low, self.high, self.start, self.end = ordered[0] - margin, ordered[-1] + margin, start, end

    def __call__(self, value: float) -> int:
        return round(self.start + (round(value, 6) - self.low) / (self.high - self.low) * (self.end - self.start))

    def list_ticks(self) -> list[tuple[float, str]]:
        min_step = (self.high - self.low) / 7
        decade = 10.0 ** math.floor(math.log10(min_step))
        step = next(decade * multiple for multiple in (1, 2, 5, 10) if decade * multiple >= min_step)
        return [
            (i * step, format_number(i * step))
            for i in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        ]


def _render_text(x: int, y: int, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'


def _render_box(box: BoxSummary, index: int, x: _Axis, y: _Axis) -> str:
    center = x(index)
    half_width = min(24, max(2, x(index + 0.3) - center))
    left, right, cap_left = center - half_width, center + half_width, center - half_width // 2
    whiskers = "".join(
        f"M{center} {y(hinge)}V{y(end)}M{cap_left} {y(end)}h{half_width // 2 * 2}"
        for hinge, end in ((box.lower_hinge, box.lower_whisker), (box.upper_hinge, box.upper_whisker))
    )
    outliers = "".join(f'<circle cx="{center}" cy="{y(value)}" r="2.5"/>' for value in box.outliers)
    return (
        f'<g fill="none" stroke="#1f6fb2" stroke-width="1.3"><path d="{whiskers}"/>'
        f'<path d="M{left} {y(box.lower_hinge)}H{right}V{y(box.upper_hinge)}H{left}Z" '
        'fill="#1f6fb2" fill-opacity=".15"/>'
        f'<path d="M{left} {y(box.median)}H{right}" stroke-width="3"/>{outliers}</g>'
    )


def _render_panel(panel: PlotPanel, y_values: Iterable[float]) -> str:
    x_limits = [-0.4, len(panel.categories) - 0.6] if panel.categories else []
    x, y = _Axis([x for x, _ in panel.points] + x_limits, _LEFT, _RIGHT), _Axis(y_values, _BOTTOM, _TOP)
    x_ticks = list(enumerate(panel.categories)) or x.list_ticks()

    def format_path(series: Iterable[Points]) -> str:
        return "".join("M" + "L".join(f"{x(a)} {y(b)}" for a, b in points) for points in series)

    grid = [f"M{x(position)} {_TOP}V{_BOTTOM}" for position, _ in x_ticks] + [
        f"M{_LEFT} {y(position)}H{_RIGHT}" for position, _ in y.list_ticks()
    ]
    dots = "".join(f"M{x(a)} {y(b)}h0" for a, b in panel.dots)
    middle = (_LEFT + _RIGHT) // 2
    return "".join(
        [
            f'<g fill="none"><path d="{"".join(grid)}" stroke="#e8e8e8"/>',
            f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" stroke="#555"/>',
            f'<path d="{format_path(panel.guides)}" stroke="#c2571a" stroke-dasharray="5 3" stroke-width="1.3"/>',
            f'<path d="{format_path(panel.lines)}" stroke="#1f6fb2" stroke-opacity=".75" stroke-width="1.3"/>',
            f'<path d="{dots}" stroke="#1f6fb2" stroke-opacity=".7" stroke-width="5" stroke-linecap="round"/></g>',
            *(_render_box(summarize_box(values), index, x, y) for index, values in enumerate(panel.boxes)),
            *(_render_text(x(position), _BOTTOM + 15, label) for position, label in x_ticks),
            *(
                _render_text(_LEFT - 5, y(position) + 4, label, 'text-anchor="end"')
                for position, label in y.list_ticks()
            ),
            _render_text(middle, 16, panel.title, 'font-weight="bold"'),
            _render_text(middle, _HEIGHT - 8, panel.x_label),
            _render_text(-(_TOP + _BOTTOM) // 2, 14, panel.y_label, 'transform="rotate(-90)"'),
        ]
    )


def render_plot(*panels: PlotPanel, same_scale: bool = False) -> str:
    """Return a Markdown image of `panels`, two to a row. With `same_scale`, they share the range of the y axis."""
    width, height = _WIDTH * min(2, len(panels)), _HEIGHT * math.ceil(len(panels) / 2)
    panel_elements = "".join(
        f'<g transform="translate({i % 2 * _WIDTH} {i // 2 * _HEIGHT})">'
        f"{_render_panel(panel, [y for each in (panels if same_scale else [panel]) for _, y in each.points])}</g>"
        for i, panel in enumerate(panels)
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="12" text-anchor="middle" fill="#222">'
        f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>{panel_elements}</svg>'
    )
    alt_text = "; ".join(f"{panel.title}: {panel.y_label} against {panel.x_label}".lstrip(": ") for panel in panels)
    return f"![{alt_text}](data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()})"
