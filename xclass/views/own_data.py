"""Panels for the learner's own file or table of counts: its chart, diagnosis, verdict and fit."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from xclass.design.design import Design
from xclass.exact.model import Model
from xclass.fitting.identify import NotIdentified
from xclass.fitting.result import fit
from xclass.formatting import escape_markdown, format_table
from xclass.formula.parser import parse_formula
from xclass.formula.terms import Formula
from xclass.tables.errors import OptionNeededError
from xclass.tables.frame import read_content
from xclass.tables.grid import check_size
from xclass.tables.phrases import format_first_items
from xclass.tables.roles import is_yes_no, list_response_columns, suggest_roles
from xclass.views.count_chart import plot_counts
from xclass.views.fields import Dropdown, FileUpload, TextArea, TextField
from xclass.views.markup import render_html
from xclass.views.panel import Panel, create_box, create_html, create_markdown, create_row, format_heading, format_note

_RELATIONS = {
    "crossed": "(1 | {0}) + (1 | {1})",
    "second nested in first": "(1 | {0}/{1})",
    "crossed, with interaction": "(1 | {0}) + (1 | {1}) + (1 | {0}:{1})",
}
_FAMILIES = {"measured": "gaussian", "a count": "poisson", "yes or no": "binomial"}
_VERDICTS_WITHOUT_FIT = {
    "poisson": "For a count, the verdict comes from the fit. Choose a Response that holds counts.",
    "binomial": "For a yes/no Response, the verdict comes from the fit, and there is no fit yet.",
}
_CURES_BY_OPTION = {
    "decimal": "Choose point or comma under Decimal.",
    "sheet": "Type one of them under Sheet and press Enter.",
    "labels": "If the column holds only labels, type its name under Labels and press Enter.",
}
_PYTHON_CODE = re.compile(
    r"\b(?:xc|pd|pandas)\.\w|\b(?:family|link|method|weights|variance|correlation|known|against)="
)


def _quote_name(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d]\w*", name) else f"`{name}`"


def _reword_message(message: object) -> str:
    """Return a library message in the panel's terms: its own fields, Excel's rows, and no sentence with Python code."""
    if isinstance(message, OptionNeededError):
        message = f"{message.problem} {_CURES_BY_OPTION[message.option]}"
    text = re.sub(r"\b(on|from|in) line(s? \d)", r"\1 row\2", re.sub(r"^Line (?=\d)", "Row ", str(message)))
    return " ".join(sentence for sentence in re.split(r"(?<=\.) ", text) if not _PYTHON_CODE.search(sentence)) or text


def _format_notes(notes: Sequence[object]) -> str:
    return "".join(format_note(escape_markdown(_reword_message(note)), "unreadable") for note in notes)


def _create_controls(*fields: widgets.Widget, narrow: bool = False) -> widgets.Box:
    return create_box(fields, "xc-row", "xc-controls", *(["xc-narrow"] if narrow else []), across=True)


def _find_blanks(frame: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """Return which cells are blank in the columns that `formula` uses."""
    slopes = [slope for term in formula.random for slope in term.slopes]
    variables = [formula.response or "", *formula.factors, *formula.offsets]
    variables += [variable for term in (*formula.fixed, *slopes) for variable in term]
    names = set(variables)
    for expression in names - set(frame.columns):  # a name before ( or = is a function or its keyword
        names.update(a or b for a, b in re.findall(r"`([^`]+)`|([^\W\d][\w.]*+)(?!\s*(?:\(|=(?!=)))", expression))
    return frame[[name for name in frame if name in names]].isna()


def _describe_rows(is_blank: pd.DataFrame, is_used: np.ndarray) -> str:
    """Return how many rows are used, and which are left out for each reason."""
    if is_used.all():
        return f"All {len(is_used):,} rows are used."
    reasons = {f"{name} is blank": column.to_numpy() for name, column in is_blank.items()}
    reasons["the formula gives no label"] = ~is_used & ~is_blank.any(axis=1).to_numpy()
    sentences = [
        f"Left out because {reason}: {'row' if mask.sum() == 1 else 'rows'} "
        f"{format_first_items(is_blank.index[mask].tolist())}."
        for reason, mask in reasons.items()
        if mask.any()
    ]
    return " ".join([f"{is_used.sum():,} of {len(is_used):,} rows are used for everything below.", *sentences])


class _DesignPanel(Panel):
    """A panel whose results are removed as soon as one of its settings changes."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self.image, self.notes, self.findings = widgets.Image(format="png"), create_html(""), create_markdown()
        self.results = create_box([])

    def _clear_results(self, *_: object) -> None:
        self.results.children, self.findings.value, self.notes.value, self.error_output.value = [], "", "", ""

    def _show_results(self, design: Design, notes: Sequence[object], verdict: str, fit_summary: str = "") -> None:
        sections = {"Diagnosis": design.diagnose()._repr_markdown_(), "Verdict": verdict, "Fit": fit_summary}
        markdown = "\n\n".join(f"### {title}\n\n{text}" for title, text in sections.items() if text)
        self.findings.value = render_html(re.sub(r" To check the values you do have, [^\n]*", "", markdown))
        self.image.value, self.notes.value = plot_counts(design).render_frame(), _format_notes(notes)
        self.results.children = [self.notes, self.image, self.findings]
        self.scroll_into_view(self.results)

    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": f"*{self.title}: run this cell to use the panel.*", "text/plain": self.title}


class OwnCounts(_DesignPanel):
    """A panel that examines a two-way table of counts pasted from a spreadsheet."""

    def __init__(self) -> None:
        super().__init__("Your own table of counts")
        self.pasted = TextArea(placeholder="Copy the table in Excel, and paste it here", rows=6)
        self.down, self.across = TextField("row", description="Down"), TextField("column", description="Across")
        for field in (self.pasted, self.down, self.across):
            field.observe(self._clear_results, "value")
        for field in (self.down, self.across):
            field.on_enter(self.wrap_handler(self._examine_data))
        button = create_row(self.create_button("Examine", self._examine_data, main=True))
        heading = create_html(format_heading(self.title))
        self.body.children = [heading, self.pasted, _create_controls(self.down, self.across), button, self.results]

    def _examine_data(self) -> None:
        self._clear_results()
        factors = self.down.value.strip(), self.across.value.strip()
        if not all(factors) or factors[0] == factors[1]:
            raise ValueError("Type a name under Down and a different name under Across.")
        try:
            with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
                design = Design.from_counts(self.pasted.value, factors)
        except ValueError as error:
            raise ValueError(_reword_message(error)) from None
        verdict = Model(_RELATIONS["crossed"].format(*map(_quote_name, factors))).identify(design)
        self._show_results(design, [warning.message for warning in caught], verdict._repr_markdown_())


class OwnData(_DesignPanel):
    """A panel that examines and fits a file, or `frame` if given. Its menus write a formula, which can be edited."""

    def __init__(self, frame: pd.DataFrame | None = None) -> None:
        super().__init__("Your own data")
        self.file_name, self.content = "", b""
        self.frame = pd.DataFrame()
        self.upload = FileUpload(description="Choose a file", accept=".csv,.tsv,.txt,.xlsx,.xlsm,.xls")
        self.path = TextField(placeholder="or type its path and press Enter")
        self.decimal = Dropdown(options={"from the file": "", "point": ".", "comma": ","}, description="Decimal")
        self.sheet = TextField(description="Sheet", placeholder="if there are several")
        self.labels = TextField(description="Labels", placeholder="columns to keep as text")
        self.first, self.second, self.response = (
            Dropdown(description=name) for name in ("First factor", "Second factor", "Response")
        )
        self.relation = Dropdown(options=_RELATIONS, description="They are")
        self.family = Dropdown(options=_FAMILIES, description="It is")
        self.link = Dropdown(options=["logit", "probit"], description="Link", layout={"display": "none"})
        self.formula = TextField(description="Formula", _dom_classes=["xc-wide"])
        self.preview, self.choices = create_markdown(), create_box([])
        self._controls = [
            _create_controls(self.first, self.second, self.relation),
            _create_controls(self.response, self.family, self.link),
            _create_controls(self.formula),
            create_row(self.create_button("Examine and fit", self._examine_data, main=True)),
        ]
        self.body.children = [
            create_html(format_heading(self.title, "CSV, TSV or Excel, up to 100 MB; it stays on your computer")),
            create_row(self.upload, self.path),
            _create_controls(self.decimal, self.sheet, self.labels, narrow=True),
            self.preview,
            self.choices,
            self.results,
        ]
        self._connect_handlers()
        if frame is not None:
            self._set_frame(frame.rename(columns=str))

    def _connect_handlers(self) -> None:
        self.upload.on_upload(lambda files: self.wrap_handler(lambda: self._load_file(*files[0]))())
        self.path.on_enter(self.wrap_handler(self._open_path))
        self.decimal.observe(self.wrap_handler(self._read_file), "value")
        for field in (self.sheet, self.labels):
            field.on_enter(self.wrap_handler(self._read_file))
            field.observe(self._mark_preview_stale, "value")
        for menu in (self.first, self.second, self.relation, self.response):
            menu.observe(self._write_formula, "value")
        self.response.observe(self._suggest_family, "value")
        self.family.observe(self._toggle_link, "value")
        for setting in (self.family, self.link, self.formula):
            setting.observe(self._clear_results, "value")
        self.formula.on_enter(self.wrap_handler(self._examine_data))

    def _mark_preview_stale(self, _: object) -> None:
        if self.file_name:
            self.results.children = []
            self.preview.value = format_note("Press Enter to read the file with these settings.", "hint")

    def _open_path(self) -> None:
        path = Path(self.path.value.strip().strip('"')).expanduser()  # Windows copies a path with its quotes
        self._clear_results()
        if not path.is_file():
            raise ValueError(f"There is no file at {path}. Check the path, or use Choose a file.")
        check_size(path.stat().st_size)
        try:
            content = path.read_bytes()
        except PermissionError:
            raise ValueError(f"{path.name} cannot be opened. If it is open in Excel, close it first.") from None
        self._load_file(path.name, content)

    def _load_file(self, name: str, content: bytes) -> None:
        if self.file_name not in ("", name):  # one file's settings would misread another
            self.file_name, self.frame = "", pd.DataFrame()
            self.decimal.value = self.sheet.value = self.labels.value = ""
        self.file_name, self.content = name, content
        self._read_file()

    def _get_read_options(self) -> tuple[str | None, str | None, list[str]]:
        labels = [name.strip() for name in self.labels.value.split(",") if name.strip()]
        return self.decimal.value or None, self.sheet.value.strip() or None, labels

    def _read_file(self) -> None:
        if not self.file_name:
            return
        self._clear_results()
        self.preview.value, self._read_options = "", self._get_read_options()
        try:
            self._set_frame(read_content(self.content, *self._read_options))
        except ValueError as error:
            self.choices.children = []
            raise ValueError(_reword_message(error)) from None

    def _set_frame(self, frame: pd.DataFrame) -> None:
        """Preview `frame`. The menus and the formula get defaults, unless the columns are as they were."""
        previous_names, self.frame, names = list(self.frame.columns), frame, list(frame.columns)
        rows = frame.iloc[:3, :8].itertuples(index=False)
        cells = [[escape_markdown("" if pd.isna(x) else str(x)[:40]) for x in row] for row in rows]
        source = f" in {escape_markdown(self.file_name)}" if self.file_name else ""
        table = format_table(list(map(escape_markdown, names[:8])), cells)
        self.preview.value = render_html(f"**{len(frame):,} rows**{source}, starting:\n\n{table}")
        self.preview.value += _format_notes(frame.attrs.get("notes", []))
        self.choices.children = self._controls
        if names != previous_names or self.response.options != ("", *list_response_columns(frame)):
            response, factors = suggest_roles(frame)
            self.first.options, self.second.options = ["", *names], ["", *names]
            self.response.options = ["", *list_response_columns(frame)]
            self.first.value, self.second.value = [*factors, "", ""][:2]
            self.response.value = response
            self._suggest_family()
            self._write_formula()

    def _suggest_family(self, *_: object) -> None:
        """Choose "yes or no" for a yes/no Response, and withdraw it from any other."""
        if self.response.value in self.frame and is_yes_no(self.frame[self.response.value]):
            self.family.value = "binomial"
        elif self.response.value and self.family.value == "binomial":
            self.family.value = "gaussian"

    def _toggle_link(self, _: object) -> None:
        self.link.layout.display = None if self.family.value == "binomial" else "none"

    def _validate_family(self, response: str) -> None:
        """Raise ValueError, naming the menu to change, if the column `response` plainly belongs to another family."""
        if response not in self.frame:
            return
        column = self.frame[response].dropna()
        if self.family.value != "binomial":
            if pd.api.types.is_string_dtype(column) and is_yes_no(column):
                raise ValueError(f'{response} holds yes and no. Choose "yes or no" under It is.')
        elif column.dtype.kind in "iuf" and len(invalid := column[~column.isin([0, 1])]):
            raise ValueError(
                f"A yes/no Response is 0 or 1, but {response} is {invalid.iloc[0]:g} in row {invalid.index[0]}. "
                'Correct it, or choose "measured" or "a count" under It is.'
            )

    def _write_formula(self, *_: object) -> None:
        self._clear_results()
        factors = [_quote_name(name) for name in dict.fromkeys((self.first.value, self.second.value)) if name]
        terms = [self.relation.value.format(*factors)] if len(factors) == 2 else [f"(1 | {name})" for name in factors]
        response = [f"{_quote_name(self.response.value)} ~ 1"] if self.response.value else []
        self.formula.value = " + ".join([*response, *terms])

    def _examine_data(self) -> None:
        if self.file_name and self._read_options != self._get_read_options():
            self._read_file()
        self._clear_results()
        formula = parse_formula(self.formula.value.strip() or "1")
        if not formula.random:
            raise ValueError("Choose a First factor, or type a random term such as (1 | office) under Formula.")
        fitted, fit_error = None, None
        try:
            if formula.response:
                self._validate_family(formula.response)
                link = self.link.value if self.family.value == "binomial" else None
                df_method = "satterthwaite" if self.family.value == "gaussian" else None
                fitted = fit(formula.text, self.frame, family=self.family.value, link=link, df_method=df_method)
        except (ValueError, RuntimeError) as error:  # the design is still worth showing
            fit_error = error
        is_blank = _find_blanks(self.frame, formula)
        is_used = ~is_blank.any(axis=1).to_numpy()
        if fitted is not None:
            is_used = np.bincount(fitted.frame.rows, minlength=len(self.frame)) > 0
        if is_used.any():
            design = Design.from_frame(self.frame[is_used], formula.factors)
            verdict = self._format_verdict(formula, design, fitted is not None, fit_error)
            summary = "" if fitted is None else fitted._repr_markdown_()
            self._show_results(design, [_describe_rows(is_blank, is_used)], verdict, summary)
        if fit_error and not isinstance(fit_error, NotIdentified):
            raise ValueError(_reword_message(fit_error))
        if not is_used.any():
            raise ValueError("Every row has a blank in a column under Formula. Choose other columns.")

    def _format_verdict(self, formula: Formula, design: Design, is_fitted: bool, fit_error: Exception | None) -> str:
        """Return the exact verdict on the random intercepts, unless the whole formula's fit contradicts it."""
        groups = dict.fromkeys(":".join(map(_quote_name, term.factors)) for term in formula.random)
        verdict = Model(" + ".join(f"(1 | {group})" for group in groups), family=self.family.value).identify(design)
        is_identified = verdict.applies and verdict.identified
        if isinstance(fit_error, NotIdentified) and (is_identified or not verdict.applies):
            return f"**Not identified.** {escape_markdown(_reword_message(fit_error))}"
        if is_fitted and not is_identified:
            return "**Identified.** This design determines every variance in the formula."
        if not verdict.applies:
            return _VERDICTS_WITHOUT_FIT[self.family.value]
        has_other_terms = formula.fixed or any(term.slopes for term in formula.random)
        scope = "\n\nThis verdict covers only the random intercepts." if has_other_terms and not is_fitted else ""
        return f"{verdict._repr_markdown_()}{scope}"
