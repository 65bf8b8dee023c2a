"""Models and their results as Markdown."""

from collections.abc import Mapping
from typing import Any

from xclass.exact.display.latex import matrix_to_latex, to_latex
from xclass.exact.effects import Effects
from xclass.exact.residuals import Residual
from xclass.exact.rows import get_column_name
from xclass.exact.values import Variances
from xclass.formatting import escape_markdown, format_number, format_table, join_words

_STRUCTURES = {"diagonal": "independent", "ar1": "AR(1)", "toeplitz": "Toeplitz", "general": "general correlation"}


def _format_value(value: Any) -> str:
    """Return the exact `value` if it is short, followed by its decimal approximation if that differs."""
    if isinstance(value, tuple):
        return ", ".join(map(_format_value, value))
    latex = to_latex(value)
    if not value.is_number or latex == format_number(value):
        return f"${latex}$"
    return rf"${latex} \approx {format_number(value)}$" if len(str(value)) <= 9 else f"${format_number(value)}$"


def format_model(
    formula: str, family: str, link: str, effects: Effects, residual: Residual, symbols: Variances, variances: Variances
) -> str:
    """Return a model's heading, its table of variances, each D with slopes, and its residual structure."""
    title = f"{family.capitalize()} model" + ("" if family == "gaussian" else f" with {link} link")
    parts = [f"**{title}:** {escape_markdown(formula)}"]
    slope_terms = {term.name: term for term in effects if term.has_slopes}
    hidden = [*slope_terms, "residual"] if residual.structure == "unstructured" else [*slope_terms]
    if values := {name: value for name, value in variances.items() if name not in hidden}:
        rows = [[escape_markdown(name), f"${to_latex(symbols[name])}$", _format_value(values[name])] for name in values]
        width = 3 if any(value != symbols[name] for name, value in values.items()) else 2
        parts.append(format_table(["Term", "Variance", "Value"][:width], [row[:width] for row in rows]))
    for name, term in slope_terms.items():
        given = f" = {matrix_to_latex(term.D)}" if (term.symbols != term.D).any() else ""
        columns = join_words(escape_markdown(get_column_name(column)) for column in term.columns)
        parts.append(f"Random effects of {escape_markdown(name)}: {columns}.")
        parts.append(f"$$D = {matrix_to_latex(term.symbols)}{given}$$")
    if not residual.is_iid:
        clause = f", with a variance that depends on {escape_markdown(residual.covariate)}" if residual.function else ""
        parts.append(f"Residuals: {_STRUCTURES.get(residual.structure, residual.structure)}{clause}.")
    return "\n\n".join(parts)


def format_matrices(*matrices: Any) -> str:
    """Return display equations for `matrices`, which are X, Z, D, R and V in that order."""
    X, Z, D, R, V = map(matrix_to_latex, matrices)
    if not matrices[1].cols:
        return f"$$X = {X}$$\n\n$$V = R = {V}$$"
    return "\n\n".join([rf"$$X = {X} \qquad Z = {Z}$$", rf"$$D = {D} \qquad R = {R}$$", f"$$V = Z D Z' + R = {V}$$"])


def format_solution(beta: Mapping[str, Any], variance: Any, blups: Mapping[str, Any]) -> str:
    """Return a table of the fixed effects with their variances, and a table of the BLUPs."""
    fixed = [[escape_markdown(name), *map(_format_value, (beta[name], variance[i, i]))] for i, name in enumerate(beta)]
    random = []
    for term, levels in blups.items():
        for level, value in levels.items():
            label = ":".join(map(str, level)) if isinstance(level, tuple) else level
            random.append([escape_markdown(term), escape_markdown(label), _format_value(value)])
    tables = [(["Fixed effect", "Estimate", "Variance"], fixed), (["Term", "Level", "BLUP"], random)]
    return "\n\n".join(format_table(header, rows) for header, rows in tables if rows)
