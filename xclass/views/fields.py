"""Input widgets that send every edit to the kernel at once, in order with clicks.

A stock widget buffers its value in the browser while an earlier update is pending, but a click is never buffered, so a
handler can read a stale value. `panel.js` removes the buffer from each widget that names an `unbuffered_attribute`.
Echoes are off, because the echo of an earlier edit would overwrite later typing.
"""

from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as widgets
from ipywidgets.widgets.trait_types import Date, date_serialization
from traitlets import Bool, CInt, Int, Unicode

_NO_ECHO = {"sync": True, "echo_update": False}


class TextField(widgets.Text):
    """A single-line text field."""

    unbuffered_attribute = Unicode("value").tag(sync=True)
    value = Unicode().tag(**_NO_ECHO)

    def on_enter(self, handler: Callable[..., None]) -> None:
        """Call `handler` when Enter is pressed in the field. Leaving the field does not call it."""
        self.on_msg(handler)


class TextArea(widgets.Textarea):
    """A multi-line text field."""

    unbuffered_attribute = Unicode("value").tag(sync=True)
    value = Unicode().tag(**_NO_ECHO)


class IntegerField(widgets.IntText):
    """A field for one integer."""

    unbuffered_attribute = Unicode("value").tag(sync=True)
    value = CInt(0).tag(**_NO_ECHO)


class DateField(widgets.DatePicker):
    """A date picker whose value is None while it is empty."""

    unbuffered_attribute = Unicode("value").tag(sync=True)
    value = Date(None, allow_none=True).tag(**_NO_ECHO, **date_serialization)


class Checkbox(widgets.Checkbox):
    """A labelled checkbox."""

    unbuffered_attribute = Unicode("value").tag(sync=True)
    value = Bool(False).tag(**_NO_ECHO)


class Dropdown(widgets.Dropdown):
    """A menu with one selected option."""

    options: Any
    value: Any
    unbuffered_attribute = Unicode("index").tag(sync=True)
    index = Int(None, allow_none=True).tag(**_NO_ECHO)

    def set_options(self, values_by_label: Mapping[str, Any], value: Any = None) -> None:
        """Replace the options, and select `value`, the current value or the first, whichever is first offered."""
        values = list(values_by_label.values())
        selected = next((each for each in (value, self.value, *values) if each in values), None)
        self.options = list(values_by_label.items())
        self.value = selected


class ToggleButtons(widgets.ToggleButtons):
    """A row of buttons with one selected option."""

    unbuffered_attribute = Unicode("index").tag(sync=True)
    index = Int(None, allow_none=True).tag(**_NO_ECHO)


class FileUpload(widgets.FileUpload):
    """An upload button that reports every upload, including a repeat of the same file."""

    def on_upload(self, handler: Callable[[list[tuple[str, bytes]]], object]) -> None:
        """Call `handler` with the name and content of each file of an upload."""

        def handle_change(change: Any) -> None:
            if files := [(file["name"], bytes(file["content"])) for file in change["new"]]:
                self.value = ()  # traitlets notifies only on a change, so the next upload must differ from the value
                handler(files)

        self.observe(handle_change, "value")
