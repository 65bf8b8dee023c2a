"""Building blocks of a form."""

from base64 import b64encode
from html import escape
from pathlib import Path

import ipywidgets as widgets

from xclass.views.fields import TextField
from xclass.views.panel import create_box, create_html, get_shared_layout


def create_form_row(caption: str, *controls: widgets.Widget) -> widgets.Box:
    """Return one row of a form: `caption`, which is HTML, and then `controls`."""
    return create_box([create_html(caption), *controls], "xc-row", "xc-field", across=True)


def create_text_field(value: str = "", placeholder: str = "") -> TextField:
    return TextField(value, placeholder=placeholder, **get_shared_layout())


def parse_path(text: str, default: str) -> Path:
    """Return the path that a user typed, or `default` for a blank. Windows Explorer's "Copy as path" adds quotes."""
    return Path(text.strip(' "') or default).expanduser()


def format_download_link(path: Path) -> str:
    """Return an HTML link that downloads the file at `path`, so that a mail program can find it."""
    name, content = escape(path.name), b64encode(path.read_bytes()).decode()
    return f'<a download="{name}" href="data:application/octet-stream;base64,{content}">{name}</a>'
