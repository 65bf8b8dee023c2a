"""The leader's button for the static book."""

from typing import Any, override

from xclass.formatting import escape_markdown
from xclass.views.forms import create_form_row, create_text_field, parse_path
from xclass.views.panel import Panel, create_html, create_markdown, create_row, format_heading, format_note
lazy from xclass.export.site import export_book

_DEFAULT_DIRECTORY = "xclass-book"


class ExportForm(Panel):
    """A field for the output directory, and a button that writes the static book there."""

    def __init__(self) -> None:
        super().__init__()
        self.directory_field, self.result_output = create_text_field(_DEFAULT_DIRECTORY), create_markdown()
        self.body.children = [
            create_html(format_heading("The book without Python")),
            create_form_row("Folder", self.directory_field),
            create_row(self.create_button("Export the book", self._export_book, main=True)),
            self.result_output,
        ]

    def _export_book(self) -> None:
        self.result_output.value = format_note("Exporting. This takes up to a minute.", "hint")
        try:
            index_path = export_book(parse_path(self.directory_field.value, _DEFAULT_DIRECTORY)).resolve()
        finally:
            self.result_output.value = ""
        message = f"Open {escape_markdown(index_path)} in a browser. To share the book, copy the whole folder."
        self.result_output.value = format_note(message, "correct")

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to export the book.*", "text/plain": "The book without Python"}
