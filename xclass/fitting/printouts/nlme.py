"""A fit as nlme prints `summary` and `anova`, for `lme` and `gls`."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from xclass.fitting.coding import Coding
from xclass.fitting.frame import Group, ModelFrame
from xclass.fitting.inference import compute_p_values
from xclass.fitting.printouts import r_format as r
from xclass.fitting.printouts.sections import PrintoutData, format_lower_triangle, format_residual_structure

_RANDOM_TERM = re.compile(r"(?<![\w.])\((?:`[^`]*`|[^()|]|\((?:[^()]|\([^()]*\))*\))*\|[^()]*(?:\([^()]*\)[^()]*)*\)")


def format_f_tests(tests: pd.DataFrame) -> list[str]:
    """Return the lines for a table from `Fit.anova`, without the terms that cannot be tested."""
    tests = tests[tests.num_df > 0]
    values = {"numDF": tests.num_df, "denDF": tests.den_df, "F-value": r.zap_small(tests.F)}
    columns = [(name, r.format_numbers(x)) for name, x in values.items()]
    p_values = [f"{p:.4f}" if p else "<.0001" for p in r.round_values(tests.p, 4)]
    return r.format_matrix(list(tests.index), [*columns, ("p-value", p_values)])


def format_fixed_formula(frame: ModelFrame) -> str:
    """Return the formula of `frame` as written, less its random terms."""
    text = frame.formula.text.split("~", 1)[1]
    while match := _RANDOM_TERM.search(text):
        text = text[: match.start()].rstrip().removesuffix("+") + text[match.end() :]
    return f"{frame.response} ~ {' '.join(text.strip().removeprefix('+').split()) or 1}"


def list_level_names(groups: list[Group]) -> list[str]:
    """Return the name of each of the nested `groups`, outermost first, without the factors that contain it."""
    names = []
    for depth, group in enumerate(groups):
        outer = {node for each in groups[:depth] for node in each.factors}
        names.append(":".join(str(node) for node in group.factors if node not in outer) or group.name)
    return names


def format_effects_formula(codings: Sequence[Coding]) -> str:
    """Return the right side of nlme's formula for the random effects in `codings`, such as `1` or `x - 1`."""
    terms = [":".join(map(str, term.nodes)) for coding in codings for term in coding.terms]
    return " + ".join(terms) + ("" if any(coding.intercept for coding in codings) else " - 1") if terms else "1"


def format_summary(fit: PrintoutData) -> list[str]:
    """Return the lines of the printout of a Gaussian fit whose groups, if any, are nested."""
    frame, names, groups = fit.model.frame, list(fit.fixed.index), fit.model.frame.hierarchy or []
    method, sigma = "REML" if fit.model.method == "REML" else "maximum likelihood", np.sqrt(fit.parameters["residual"])
    formula = format_fixed_formula(frame)
    lines = [f"Linear mixed-effects model fit by {method}"]
    lines = lines if groups else [f"Generalized least squares fit by {method}", f"  Model: {formula} "]
    criteria = zip(["AIC", "BIC", "logLik"], (r.format_numbers([x]) for x in fit.criteria), strict=True)
    lines += [f"  Data: {fit.data_name} ", *r.format_matrix([" "], criteria)]
    labels: list[str] = []
    for depth, (group, inner) in enumerate(zip(groups, list_level_names(groups), strict=True)):
        labels.append(" %in% ".join([inner, *labels[-1:]]))
        lines += [""] if depth else ["", "Random effects:"]
        lines += _format_group(group, fit.D[group.name].to_numpy(), labels[-1], [sigma] if group is groups[-1] else [])
    structure = format_residual_structure(fit, frame.weights_name)
    lines += ["", *structure, *([""] if structure and not groups else [])]
    lines.append(f"Fixed effects:  {formula} " if groups else "Coefficients:")

    beta, se, df = fit.fixed.estimate.to_numpy(), np.sqrt(fit.covariance.diagonal()), fit.fixed.df.to_numpy()
    values = {"Value": beta, "Std.Error": se, **({"DF": df} if groups else {}), "t-value": beta / se}
    columns = [(name, r.format_numbers(r.zap_small(x))) for name, x in values.items()]
    columns.append(("p-value", r.format_numbers(r.round_values(compute_p_values(beta / se, df), 4))))
    lines += r.format_matrix(names, columns)
    if frame.p > 1:
        triangle = zip(r.abbreviate(names, 6), format_lower_triangle(fit.covariance), strict=False)
        lines += [*([] if groups else [""]), " Correlation: ", *r.format_matrix(names[1:], triangle, left=True)]
    lines += ["", "Standardized Within-Group Residuals:" if groups else "Standardized residuals:"]
    lines += [*r.format_vector(["Min", "Q1", "Med", "Q3", "Max"], r.format_numbers(fit.compute_quartiles())), ""]
    if not groups:
        lines.append(f"Residual standard error: {r.format_numbers([sigma])[0]} ")
        return [*lines, f"Degrees of freedom: {frame.n} total; {frame.n - frame.p} residual"]
    lines.append(f"Number of Observations: {frame.n}")
    if len(groups) == 1:
        return [*lines, f"Number of Groups: {groups[0].level_count} "]
    return [*lines, "Number of Groups: ", *r.format_vector(labels, [str(group.level_count) for group in groups])]


def _format_group(group: Group, D: np.ndarray, label: str, sigma: list[float]) -> list[str]:
    """Return the lines for one group. `sigma` holds the residual standard deviation if the group is the innermost."""

    def format_block(span: range, codings: Sequence[Coding]) -> list[str]:
        sds = [*np.sqrt(D.diagonal()[span]), *(sigma if span.stop == len(D) else [])]
        names, cells = [*(group.effects[a] for a in span), "Residual"][: len(sds)], r.format_numbers(sds)
        lines = [f" Formula: ~{format_effects_formula(codings)} | {label}"]
        if len(span) == 1 or span not in group.blocks:
            lines += [" Structure: Diagonal"] if len(span) > 1 else []
            return lines + r.format_matrix(["StdDev:"], zip(names, (r.format_numbers([x]) for x in sds), strict=True))
        below = zip(r.abbreviate(names[: len(span) - 1], 6), format_lower_triangle(D[np.ix_(span, span)]), strict=True)
        padding = [""] * (len(names) - len(span))
        triangle = [("" if j else "Corr", [top, *column, *padding]) for j, (top, column) in enumerate(below)]
        lines.append(" Structure: General positive-definite, Log-Cholesky parametrization")
        return lines + r.format_matrix(names, [("StdDev", cells), *triangle], left=True)

    if len(group.blocks) in (1, len(D)):
        return format_block(range(len(D)), group.codings)
    lines, start = [" Composite Structure: Blocked"], 0
    for number, coding in enumerate(group.codings, 1):
        lines += ["", f" Block {number}: {', '.join(coding.names)}"]
        lines += format_block(range(start, start := start + len(coding.names)), [coding])
    return lines
