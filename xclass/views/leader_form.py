"""What the leader's forms share: a result that is scrolled into view, and is marked when a field changes."""

import hashlib
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import ipywidgets as widgets

from xclass.assignments.collection import SkippedFile
from xclass.assignments.output_files import WriteResult, write_atomically
from xclass.formatting import escape_markdown, format_count
from xclass.views.fields import Checkbox
from xclass.views.forms import format_download_link
from xclass.views.panel import Panel, create_box, create_markdown, format_note, get_shared_layout

_MAX_EXPANDED_PARAGRAPH_COUNT = 5


def create_checkbox(label: str) -> Checkbox:
    """Return an unchecked box."""
    return Checkbox(description=label, indent=False, **get_shared_layout())


def create_checkbox_group(checkboxes: Iterable[Checkbox]) -> widgets.Box:
    """Return `checkboxes` in two columns."""
    return create_box(list(checkboxes), "xc-ticks", across=True)


def format_write_result(result: WriteResult) -> str:
    """Return Markdown with a download link for each file written, and the name of each backup."""
    links = "\n".join(f"- {format_download_link(path)}: {purpose}" for path, purpose in result.purposes.items())
    directory = escape_markdown(next(iter(result.purposes)).resolve().parent)
    paragraphs = [links, f"Click a file to download it. They are all in {directory}."]
    return "\n\n".join([*paragraphs, *map(escape_markdown, result.backups)])


def format_skipped_files(files: Sequence[SkippedFile]) -> str:
    """Return a Markdown paragraph on each of `files`, collapsed if there are many."""
    return format_paragraphs([f"Not graded: {file}" for file in files], f"{len(files)} files were not graded")


def format_paragraphs(texts: Sequence[str], summary: str) -> str:
    """Return a Markdown paragraph for each of the plain `texts`, collapsed under `summary` if there are many."""
    markdown = "".join(f"\n\n{escape_markdown(text)}" for text in texts)
    if len(texts) > _MAX_EXPANDED_PARAGRAPH_COUNT:
        return f"\n\n<details><summary>{summary}</summary>{markdown}\n\n</details>"
    return markdown


def format_page_preview(path: Path, title: str) -> str:
    """Return HTML that shows the page at `path` in a frame, in which no script runs."""
    # Without a base, a link within the page would resolve against the notebook's address.
    page = escape(path.read_text(encoding="utf-8").replace("<head>", '<head><base href="about:srcdoc">', 1))
    return f'<iframe class="xc-page" title="{title}" sandbox srcdoc="{page}"></iframe>'


def save_uploads(files: Sequence[tuple[str, bytes]], directory: Path) -> str:
    """Write each of `files`, a name and its content, to `directory` without replacing another. Return Markdown."""
    if directory.is_file():
        raise ValueError(f"{directory} is a file. Type the path of a folder to add files to.")
    for name, content in files:
        path = directory / Path(name).name
        while path.exists() and path.read_bytes() != content:
            path = path.with_stem(f"{path.stem}-{hashlib.sha256(content).hexdigest()[:6]}")
        write_atomically(path, content)
    return f"Added {format_count(len(files), 'file')} to {escape_markdown(directory.resolve())}."


class LeaderForm(Panel):
    """A form with one main button, labeled `button_label`, and a `result_box` that shows what it did."""

    def __init__(self, button_label: str) -> None:
        super().__init__()
        self.result_output = create_markdown()
        self.result_box = create_box([self.result_output])
        self._button_label = button_label
        self._has_result = False

    def watch_fields(self, fields: Iterable[widgets.Widget]) -> None:
        """Withdraw the result, and any error message, when one of `fields` changes."""
        for field in fields:
            field.observe(self.wrap_handler(self._withdraw_result), "value")

    def show_result(self, markdown: str, tone: str = "correct") -> None:
        """Show `markdown` as the result, and scroll to it."""
        self.result_output.value = format_note(markdown, tone)
        self._has_result = True
        self.scroll_into_view(self.result_box)

    def clear_result(self) -> None:
        """Remove the result."""
        self.result_output.value = ""
        self._has_result = False

    def _withdraw_result(self) -> None:
        if self._has_result:
            self.clear_result()
            message = f"The form has changed. Press **{self._button_label}** for the new result."
            self.result_output.value = format_note(message, "hint")
