"""A fit as lme4 prints `summary`, for `lmer` and `glmer`, and as lmerTest extends it."""

import math
import re
import textwrap
from typing import Any

import numpy as np

from xclass.fitting.printouts import r_format as r
from xclass.fitting.printouts import sections

_CUTOFFS, _STARS = (0.001, 0.01, 0.05, 0.1), ("***", "**", "*", ".", " ")


def format_summary(fit: sections.PrintoutData, test_title: str | None = None) -> list[str]:
    """Return the lines of the printout. `test_title` names the df method, and adds t tests as lmerTest does."""
    frame, family, names, deviance = fit.model.frame, fit.model.family, list(fit.fixed.index), -2 * fit.criteria[-1]
    lines = [f"Linear mixed model fit by {'REML' if fit.model.method == 'REML' else 'maximum likelihood '} ['lmerMod']"]
    if test_title:
        title = lines[0].removesuffix(" ['lmerMod']") + f". t-tests use {test_title}'s method [lmerModLmerTest]"
        lines = textwrap.wrap(title, r.WIDTH - 1, subsequent_indent="  ", break_on_hyphens=False)
    if fit.model.distribution:
        lines = ["Generalized linear mixed model fit by maximum likelihood (Laplace", "  Approximation) [glmerMod]"]
        lines.append(f" Family: {family}  ( {fit.model.link} )")
    lines.append(f"Formula: {frame.response} ~ {' '.join(frame.formula.text.split('~', 1)[1].split())}")
    lines += [f"   Data: {fit.data_name}", *([f"Weights: {frame.weights_name}"] if frame.weights_name else []), ""]
    if fit.model.method == "REML":
        lines.append(f"REML criterion at convergence: {r.format_numbers(r.round_values([deviance], 1))[0]}")
    else:
        criteria = [*r.format_numbers(r.round_values([*fit.criteria, deviance], 1)), str(frame.n - fit.n_parameters)]
        lines += r.format_vector(["AIC", "BIC", "logLik", "-2*log(L)", "df.resid"], criteria)
    quartiles = r.format_numbers(r.zap_small(fit.compute_quartiles(), 5), 4)
    lines += ["", "Scaled residuals: ", *r.format_vector(["Min", "1Q", "Median", "3Q", "Max"], quartiles)]
    lines += ["", "Random effects:", *_format_groups(fit), *sections.format_residual_structure(fit, None)]
    if not frame.p:
        return lines

    beta, se, t, p_values = (fit.fixed[name].tolist() for name in ("estimate", "se", "t", "p"))
    values = {"Estimate": beta, "Std. Error": se, **({"df": fit.fixed.df.tolist()} if test_title else {})}
    numbers = [number for each in values.values() for number in each]
    decimals = max(1, 3 - math.floor(math.log10(min(abs(x) for x in numbers if x))))
    cells, legend = r.format_numbers(r.round_values(numbers, decimals), 4), []
    columns = [(name, cells[j * frame.p : (j + 1) * frame.p]) for j, name in enumerate(values)]
    statistic = "t" if family == "gaussian" else "z"
    columns.append((f"{statistic} value", r.format_numbers(r.round_values(t, 3), 4)))
    if family != "gaussian" or test_title:
        columns.append((f"Pr(>|{statistic}|)", r.format_p_values(p_values)))
        if min(p_values) < 0.1:
            columns.append(("", r.pad_cells([_STARS[np.searchsorted(_CUTOFFS, p)] for p in p_values], left=True)))
            legend = ["---", "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"]
    lines += ["", "Fixed effects:", *r.format_matrix(names, columns), *legend]
    if 1 < frame.p <= 12:
        triangle = zip(r.abbreviate(names, 6), sections.format_lower_triangle(fit.covariance, True), strict=False)
        lines += ["", "Correlation of Fixed Effects:", *r.format_matrix(r.abbreviate(names, 11)[1:], triangle, True)]
    return lines


def _format_groups(fit: sections.PrintoutData) -> list[str]:
    """Return the table of variances and correlations, and the counts of rows and levels."""
    groupings, sizes = " ".join(re.findall(r"\|[^()]*", fit.model.frame.formula.text)), []
    rows: list[tuple[Any, ...]] = []  # group, effect, variance, correlations
    for group in sorted(fit.model.frame.groups, key=lambda group: -group.level_count):
        # lme4 names the inner group of a/b as b:a.
        is_inner = any(re.search(rf"/\s*`?{re.escape(name)}(?![\w.])", groupings) for name in group.name.split(":"))
        label, D = ":".join(map(str, reversed(group.factors) if is_inner else group.factors)), fit.D[group.name].values
        sizes.append(f"{label}, {group.level_count}")
        for number, block in enumerate(group.blocks):
            for a in block:
                name = "" if a > block.start else f"{label}.{number}" if number else label
                rows.append((name, group.effects[a], D[a, a], [*sections.compute_correlations(D)[a, block.start : a]]))
    rows += [("Residual", "", fit.parameters["residual"], [])] if "residual" in fit.parameters else []
    names, effects, variances, correlations = ([row[j] for row in rows] for j in range(4))
    columns = [("Groups", names), ("Name", effects), ("Variance", r.format_numbers(variances, 4))]
    columns.append(("Std.Dev.", r.format_numbers(np.sqrt(variances), 4)))
    cells = iter(r.format_numbers(r.round_values(sum(correlations, []), 2), decimals=2))
    triangle = [[next(cells) for _ in row] for row in correlations]
    for j in range(max(map(len, triangle), default=0)):
        columns.append(("" if j else "Corr", [row[j] if j < len(row) else "" for row in triangle]))
    counts = [f"Number of obs: {fit.model.frame.n}{', groups:  ' if sizes else ''}", "; ".join(sizes)]
    table = r.format_matrix([""] * len(rows), columns, left=True)
    return table + (["".join(counts)] if len("".join(counts)) <= r.WIDTH else counts)
