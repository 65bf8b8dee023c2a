"""The base class of every panel, and the widgets and HTML fragments that panels are built from."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import anywidget
import ipywidgets as widgets
from traitlets import Unicode

from xclass.formatting import escape_markdown
from xclass.views.markup import render_html


def read_asset(name: str) -> str:
    """Return the text of a script or stylesheet, by its path within `xclass.views`."""
    return (files(__package__) / name).read_text(encoding="utf-8")


@cache
def get_shared_layout() -> dict[str, Any]:
    """Return a `layout` keyword for any widget. Without it, each widget sends the browser a layout model of its own."""
    return {"layout": widgets.Layout()}


@cache
def _get_shared_style(style_class: Any) -> Any:
    return style_class()


class _PanelScript(anywidget.AnyWidget):
    """An invisible widget that loads the stylesheets and `panel.js` once for all panels.

    The script reaches the base class of all models through `layout_id`.
    """

    _esm = read_asset("accessible_names.js") + read_asset("panel.js")
    _css = read_asset("style.css") + read_asset("figures.css")
    layout_id = Unicode().tag(sync=True)


@cache
def _get_script() -> _PanelScript:
    return _PanelScript(layout_id=get_shared_layout()["layout"].model_id, **get_shared_layout())


def create_box(children: Sequence[widgets.Widget], *classes: str, across: bool = False) -> widgets.Box:
    """Return a box with the CSS `classes`. It is vertical unless `across` is true."""
    return (widgets.HBox if across else widgets.VBox)(list(children), _dom_classes=classes, **get_shared_layout())


def create_row(*children: widgets.Widget) -> widgets.Box:
    """Return a horizontal box that wraps."""
    return create_box(children, "xc-row", across=True)


def create_markdown(markdown: str = "") -> widgets.HTMLMath:
    """Return a widget that shows `markdown` and typesets its LaTeX. Its `value` is HTML."""
    style = _get_shared_style(widgets.widget_string.HTMLMathStyle)
    return widgets.HTMLMath(render_html(markdown), style=style, **get_shared_layout())


def create_html(html: str) -> widgets.HTML:
    """Return a widget that shows `html` without typesetting."""
    return widgets.HTML(html, style=_get_shared_style(widgets.widget_string.HTMLStyle), **get_shared_layout())


def format_note(markdown: str, tone: str) -> str:
    """Return HTML for a tinted message. `tone` is correct, incorrect, unreadable, hint or solution."""
    return f'<div class="xc-note xc-{tone}">{render_html(markdown)}</div>'


def format_heading(title: str, aside: str = "") -> str:
    """Return HTML for a panel's heading. Both arguments are HTML."""
    return f'<div class="xc-head"><b>{title}</b><span class="xc-quiet">{aside}</span></div>'


class Panel:
    """A framed group of widgets. Subclasses fill `body`; a saved notebook shows `get_static_bundle()` instead."""

    def __init__(self) -> None:
        self.body = create_box([])
        self.error_output = create_markdown()
        self.widget = create_box([_get_script(), self.body, self.error_output], "xc-card")

    def get_static_bundle(self) -> dict[str, Any]:
        """Return a MIME bundle that needs no kernel."""
        raise NotImplementedError

    def wrap_handler(self, action: Callable[[], object], clear: bool = True) -> Callable[..., None]:
        """Return an event handler that calls `action` and shows its exception, which ipywidgets would only log.

        The previous error message is removed first, unless `clear` is false.
        """

        def handle_event(*_: object) -> None:
            if clear:
                self.error_output.value = ""
            try:
                action()
            except Exception as error:
                message = f"**That did not work.** {escape_markdown(error) or repr(error)}"
                self.error_output.value = format_note(message, "incorrect")
                self.scroll_into_view(self.error_output)

        return handle_event

    def create_button(
        self, text: str, action: Callable[[], object], main: bool = False, tip: str = ""
    ) -> widgets.Button:
        """Return a button that calls `action`. `main` highlights it, and `tip` is its tooltip.

        A double click calls `action` once, unless the button has the CSS class `xc-repeatable`.
        """
        button = widgets.Button(
            description=text,
            tooltip=tip or None,
            button_style="primary" if main else "",
            style=_get_shared_style(widgets.ButtonStyle),
            **get_shared_layout(),
        )
        button.on_click(self.wrap_handler(action))
        return button

    def scroll_into_view(self, widget: widgets.DOMWidget) -> None:
        """Scroll the page just far enough to show `widget`, and keep it shown until the user's next input."""
        class_name = f"xc-scroll-{widget.model_id}"
        widget.add_class(class_name).add_class("xc-scroll-target")
        _get_script().send({"class_name": class_name})

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return {**self.widget._repr_mimebundle_(), **self.get_static_bundle()}
