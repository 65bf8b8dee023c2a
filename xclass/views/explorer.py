"""Controls that drive a chart."""

import base64
from collections.abc import Callable, Iterable
from typing import Any, override

import ipywidgets as widgets

from xclass.views.charts import LIGHT_IMAGE_METADATA, Chart
from xclass.views.fields import ToggleButtons
from xclass.views.markup import render_html
from xclass.views.panel import Panel, create_box, create_html, create_markdown, format_heading


def create_slider(label: str, value: float, minimum: float, maximum: float, step: float) -> widgets.ValueWidget:
    """Return an integer slider if every number is an int, and otherwise one that shows the decimals of `step`."""
    if all(isinstance(number, int) for number in (value, minimum, maximum, step)):
        return widgets.IntSlider(value, minimum, maximum, step, description=label)
    readout_format = f".{len(f'{step:f}'.rstrip('0').split('.')[1])}f"
    return widgets.FloatSlider(
        value, min=minimum, max=maximum, step=step, description=label, readout_format=readout_format
    )


def create_switch(label: str, options: Iterable[str]) -> ToggleButtons:
    """Return a row of buttons with the first of `options` selected."""
    return ToggleButtons(options=list(options), description=label)


class ChartPanel(Panel):
    """A panel around one chart. A saved notebook shows `image`, with `title` and `caption` as its text."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title, self.caption, self.image = title, "", widgets.Image(format="png")

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        text = f"{self.title}: run this cell to use the controls. {self.caption}"
        return {"image/png": base64.b64encode(self.image.value).decode(), "text/plain": text}

    @override
    def _repr_mimebundle_(self, **_: object) -> Any:
        return super()._repr_mimebundle_(), LIGHT_IMAGE_METADATA


class Explorer(ChartPanel):
    """A chart that is redrawn when one of `controls` changes.

    `update` takes the controls' values by name, changes the chart's animated artists and returns a Markdown caption.
    """

    def __init__(self, title: str, chart: Chart, update: Callable[..., str], **controls: Any) -> None:
        super().__init__(title)
        self.chart, self.update, self.controls, self.caption_output = chart, update, controls, create_markdown()
        control_row = create_box(list(controls.values()), "xc-row", "xc-controls", across=True)
        heading = create_html(format_heading(title, "explorer"))
        self.body.children = [heading, control_row, self.image, self.caption_output]
        self._redraw_chart()
        for control in controls.values():
            control.observe(self.wrap_handler(self._redraw_chart), "value")

    def _redraw_chart(self) -> None:
        # A slider's steps add up to values like 0.30000000000000004.
        values = {
            name: round(control.value, 9) if isinstance(control.value, float) else control.value
            for name, control in self.controls.items()
        }
        self.caption = self.update(**values)
        self.image.value = self.chart.render_frame()
        self.caption_output.value = render_html(self.caption)
