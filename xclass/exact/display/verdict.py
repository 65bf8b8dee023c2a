"""Identifiability and separation results as text for a learner."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from xclass.exact.display.latex import to_latex
from xclass.exact.identifiability import IdentifiabilityAnalysis
from xclass.exact.information import RemlInformation
from xclass.formatting import escape_markdown, format_count, format_number, format_table, join_words
from xclass.formula.families import FAMILY_NAMES


def format_no_verdict(family: str) -> str:
    """Return why the criterion does not apply to `family`, which is "poisson" or "binomial"."""
    responses = "counts" if family == "poisson" else "yes/no responses"
    return (
        f"This criterion does not apply to a {FAMILY_NAMES[family]} model. It asks whether V determines the variances, "
        f"which settles the matter only for a Gaussian response. For {responses}, examine the likelihood: fit the "
        "model with xc.fit."
    )


def format_cell_name(cell: Sequence[Any]) -> str:
    return f"({', '.join(map(str, cell))})"


def format_verdict(result: IdentifiabilityAnalysis) -> str:
    """Return plain text that says whether the design is identified, and names the variances."""
    if result.identified:
        return f"Identified. This design determines every variance: {join_words(result.names)}."
    noun = "variances" if len(result.undetermined) > 1 else "variance"
    return f"Not identified. This design cannot determine the {join_words(result.undetermined)} {noun}."


def format_remedy(result: IdentifiabilityAnalysis) -> str:
    """Return plain text that lists the repairs of an unidentified design, or says why there are none."""
    cells = [format_cell_name(cell) for cell in result.repairs]
    if len(cells) == 1:
        return f"One more observation in cell {cells[0]} would identify it."
    if cells:
        minimality = "No shorter list would." if result.shortest else "A shorter list may exist: not all were tried."
        return f"One more observation in each of {join_words(cells)} would identify it. {minimality}"
    if any(term <= fixed for term in result.layout.random for fixed in result.layout.fixed):
        return "No data can repair this, as a term is both fixed and random. Keep it in only one part of the formula."
    if not result.shortest:
        return "No repair was found, but the design is too large to try every one. Add a new level, or drop a term."
    return "More observations on the present levels cannot repair this. It needs a new level, or a simpler model."


def _generate_reasons(result: IdentifiabilityAnalysis) -> Iterator[str]:
    design, terms = result.design, dict(zip(result.names, result.layout.random, strict=False))

    def count_levels(factors: frozenset[str]) -> int:
        return int(design.codes(factors).max()) + 1

    if "residual" in result.swallowed:
        yield "The fixed part fits every response exactly, which leaves nothing to measure a variance with."
        return
    for name, term in terms.items():
        if count_levels(term) == 1:
            yield f"Only one level of {name} has data. It moves every response alike, so the intercept swallows it."
        elif name in result.swallowed:
            yield f"The fixed part already gives each level of {name} its own mean, so it swallows those effects."
        elif count_levels(term) == design.n:
            yield f"Each level of {name} has one response, so its effect cannot be told from the residual."
    for (a, s), (b, t) in combinations(terms.items(), 2):
        if 1 < count_levels(s) == count_levels(t) == count_levels(s | t) < design.n:
            yield (
                f"Responses that share {a} always share {b}, and the other way around. "
                "Only the sum of those two variances shows, however often the same cells are repeated."
            )


def format_explanation(result: IdentifiabilityAnalysis) -> str:
    """Return Markdown with the verdict, the rank, the reasons, two equivalent sets of variances and the repair."""
    first, rest = format_verdict(result).split(". ", 1)
    names, variance_count = result.names, len(result.names)
    if result.rank == variance_count:
        conclusion = ": none can be built from the others"
    else:
        conclusion = ", so V determines only " + join_words(f"${to_latex(value)}$" for value in result.estimable)
    patterns = f"{'is' if variance_count == 1 else 'are'} {format_count(variance_count, 'pattern')}"
    summary = f"Each variance adds its own pattern to V. Here there {patterns}, with rank {result.rank}{conclusion}."
    parts = [f"**{first}.** {escape_markdown(rest)}", summary]
    reasons = [] if result.identified else list(_generate_reasons(result))
    if result.rank == variance_count and not result.identified and not result.swallowed:
        reasons.append(
            "But the fixed part must be estimated too, which leaves only differences between responses to measure "
            "the variances with. In this design, different sets of variances give those differences the same spread."
        )
    parts += map(escape_markdown, reasons)
    if result.twins:
        rows = [[escape_markdown(name), *(f"${to_latex(twin[name])}$" for twin in result.twins)] for name in names]
        parts += [
            "These two sets of variances give exactly the same V, so no responses could favor one over the other.",
            format_table(["Variance", "One set", "Another"], rows),
        ]
    if not result.identified:
        parts.append(f"**Repair.** {escape_markdown(format_remedy(result))}")
    if result.layout.ignored:
        ignored = escape_markdown(join_words(result.layout.ignored))
        parts.append(f"The design does not hold {ignored}, so the verdict leaves that out.")
    return "\n\n".join(parts)


def format_separation(result: RemlInformation) -> str:
    """Return a Markdown table of standard errors and correlations, and the cell with the largest gain."""
    names, se = result.names, result.se
    correlations = {a: [round(result.correlation[a, b], 3) for b in names] for a in names}
    rows = [[escape_markdown(name), result.variances[name], se[name], *correlations[name]] for name in names]
    header = ["Term", "Variance", "Standard error", *(f"Correlation with {escape_markdown(name)}" for name in names)]
    notes = ["These are large-sample figures for the REML estimates, so take them as a rough guide."]
    if imprecise := [name for name in names if se[name] > result.variances[name] * (1 + 1e-9)]:
        notes.append(f"The standard error exceeds the variance itself for {join_words(imprecise)}.")
    if result.candidates[1]:
        best, *tied = result.best_cells
        ties = f", tied with {len(tied)} more" if tied else ""
        notes.append(
            f"One more observation helps most in cell {format_cell_name(best)}{ties}: "
            f"it cuts the sum of the squared standard errors by {format_number(100 * result.gains[best], 3)}%."
        )
    return f"{format_table(header, rows)}\n\n{escape_markdown(' '.join(notes))}"
