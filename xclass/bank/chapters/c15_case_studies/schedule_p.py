"""Questions on the Schedule P loss ratios."""

import math
from functools import cache

lazy import pandas as pd

from xclass.bank.chapters.c15_case_studies.mistakes import (
    COMPANY_EBLUP_DROPPED,
    EMPTY_CELLS_COUNTED_AS_DATA,
    INTERACTION_EFFECTS_LEFT_OUT,
    INTERACTION_NOT_SHARED,
    ONLY_INTERACTION_SHARED,
    POWER_NOT_DOUBLED,
    RANDOM_EFFECTS_COUNTED,
    RESIDUAL_VARIANCE_NOT_COUNTED,
    VARIANCE_RATIO_INVERTED,
    VARIANCE_TAKEN_AS_INVERSE_TO_EXPOSURE,
    WRONG_CELL_INTERACTION,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.variance_mistakes import RESIDUAL_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.exact.residuals import Residual
from xclass.formatting import format_number, format_table, join_words
from xclass.formula.structures import VarPower
from xclass.questions.answer_range import Range
from xclass.questions.number import Number
lazy from xclass.datasets import dataset
lazy from xclass.fitting.result import Fit, fit

LINES = {
    "comauto": "commercial auto",
    "medmal": "medical malpractice",
    "othliab": "other liability",
    "ppauto": "personal auto",
    "prodliab": "product liability",
    "wkcomp": "workers compensation",
}
RESPONSE = "log(incurred / premium)"
TERMS = "(1 | company) + (1 | line) + (1 | company:line) + (1 | line:accident_year)"
_SCHEDULE_P_SCENARIO = "Schedule P gives insurers' loss ratios by company, line and accident year."


@cache
def _load_schedule_p() -> pd.DataFrame:
    return dataset("schedule_p")


def _sample_companies(draw: SeededRandom, company_count: int) -> pd.DataFrame:
    data = _load_schedule_p()
    return data[data.company.isin(draw.sample_items(sorted(set(data.company)), company_count))]


@register_exercise("15-size-it-up", "Size up the design", "B2", 1, core=False, section="15.1")
def build_size_it_up(draw: SeededRandom) -> Problem:
    data = _sample_companies(draw, 10 * draw.next_integer(3, 9))
    company_count, line_count, cell_count = (
        data.company.nunique(),
        data.line.nunique(),
        data.groupby(["company", "line"]).ngroups,
    )
    model = Model("y ~ 1 + (1 | company) + (1 | line) + (1 | company:line)")
    return Problem(
        f"{_SCHEDULE_P_SCENARIO} A sample has {len(data)} rows from {company_count} companies and {line_count} lines, and {cell_count} "
        "combinations of company and line occur. The model has an overall mean, a residual, and random intercepts for "
        "the company, the line, and the combination of the two.",
        [
            Number(
                "How many random effects appear in these rows, not counting the residuals?",
                company_count + line_count + cell_count,
                {
                    EMPTY_CELLS_COUNTED_AS_DATA: company_count + line_count + company_count * line_count,
                    INTERACTION_EFFECTS_LEFT_OUT: company_count + line_count,
                },
                ["Each random term has one effect for each of its levels.", "What are the levels of the third term?"],
                exact=True,
            ),
            Number(
                "How many parameters does the model have?",
                model.parameters().total,
                {
                    RANDOM_EFFECTS_COUNTED: company_count + line_count + cell_count + 2,
                    RESIDUAL_VARIANCE_NOT_COUNTED: 4,
                },
                ["Count the fixed coefficients and the variances.", "The number of levels does not matter."],
                exact=True,
            ),
        ],
        "A random term has one effect for each of its levels that occurs. The levels of the third term are the filled cells, so the count is"
        f"$${company_count} + {line_count} + {cell_count} = {company_count + line_count + cell_count}.$$"
        f"The other ${company_count} \\times {line_count} - {cell_count} = {company_count * line_count - cell_count}$ cells have no rows, and so no effects in the data.\n\n"
        "None of those effects is a parameter. They are draws from distributions, and the model estimates only the distributions' variances. "
        "With the mean, a variance for each of the three terms, and the residual variance, it has $1 + 3 + 1 = 5$ parameters.",
        parameters={"company_count": company_count, "line_count": line_count, "cell_count": cell_count},
    )


@register_exercise("15-which-pair", "Two loss ratios", "B2", 2, core=False, section="15.2")
def build_which_pair(draw: SeededRandom) -> Problem:
    fitted = fit(f"{RESPONSE} ~ 1 + {TERMS}", _sample_companies(draw, 45))
    variances = {name: round(value, 3) for name, value in fitted.variances.items()}
    draw.require(min(variances.values()) >= 0.004)
    model = Model(TERMS, variances)
    description, same, main = draw.choose_item(
        [
            ("one company and one line, in different years", ("company", "line"), ["company", "line"]),
            ("one line and one year, from different companies", ("line", "accident_year"), ["line"]),
        ]
    )
    total, shared, interaction = model.variance(), model.covariance(same=same), ":".join(same)
    shared_terms = [*main, interaction]
    return Problem(
        f"{_SCHEDULE_P_SCENARIO} For a sample of companies, the log loss ratio is fitted with `{TERMS}`.\n\n"
        + format_table(["Term", "Variance"], [[f"`{name}`", value] for name, value in variances.items()]),
        [
            Number(
                f"What is the correlation between two log loss ratios for {description}?",
                model.correlation(same=same),
                {
                    INTERACTION_NOT_SHARED: (shared - variances[interaction]) / total,
                    ONLY_INTERACTION_SHARED: variances[interaction] / total,
                    RESIDUAL_OMITTED: shared / (total - variances["residual"]),
                },
                [
                    "Go down the table, and ask of each term whether the two rows have the same label.",
                    "Shared over total.",
                ],
            )
        ],
        "The covariance of two responses is the sum of the variances of the terms that they share. They share a term only if they agree on every "
        f"label in it, so these two share {join_words(f'`{name}`' for name in shared_terms)}:"
        f"$${' + '.join(format_number(variances[name]) for name in shared_terms)} = {format_number(shared)}.$$"
        "Each response has the variance of all five terms, the residual included:"
        f"$${' + '.join(map(format_number, variances.values()))} = {format_number(total)}.$$"
        f"The correlation is the first over the second, ${format_number(shared)}/{format_number(total)} = {format_number(shared / total)}$.",
        parameters={"variances": variances, "same": same},
    )


@register_exercise(
    "15-a-new-line", "A line it has never written", "B3", 3, core=False, topic="prediction", section="15.4"
)
def build_a_new_line(draw: SeededRandom) -> Problem:
    data = _sample_companies(draw, 45)
    fitted = fit(f"{RESPONSE} ~ 1 + (1 | company) + (1 | line) + (1 | company:line)", data)
    effects = {term: fitted.blups(term)["estimate"].round(3) for term in ("company", "line", "company:line")}
    written = data.groupby("company").line.unique()
    written = written[written.map(len) > 1]
    company = draw.choose_item(sorted(written.index, key=lambda each: -abs(effects["company"][each]))[:4])
    others = sorted(set(data.line) - set(written[company]))
    draw.require(others and 0.04 < abs(effects["company"][company]) < 0.4)
    new_line, old_line = draw.choose_item(others), min(written[company])
    cell = fitted.predict(pd.DataFrame({"company": company, "line": [new_line, old_line]}))["conditional"]
    mean, company_effect, line_effects = (
        round(fitted.fixed["estimate"].iloc[0], 3),
        effects["company"][company],
        effects["line"],
    )
    other_cell_effect = round(cell.iloc[1] - mean - company_effect - line_effects[old_line], 3)
    draw.require(all(0.04 < abs(effect) < 0.8 for effect in (line_effects[new_line], other_cell_effect)))
    key = math.exp(mean + company_effect + line_effects[new_line])
    draw.require(math.isclose(key, math.exp(cell.iloc[0]), rel_tol=0.002))
    rows = [
        ["Fixed intercept", mean],
        ["EBLUP, this company", company_effect],
        *([f"EBLUP, {LINES[x]}", line_effects[x]] for x in sorted((new_line, old_line))),
    ]
    return Problem(
        f"{_SCHEDULE_P_SCENARIO} The log loss ratio is fitted with random intercepts for the company, the line, and their combination. "
        f"One company writes {LINES[old_line]}, among other lines, but has never written {LINES[new_line]}.\n\n"
        + format_table(["", "Estimate"], [*rows, [f"EBLUP, this company in {LINES[old_line]}", other_cell_effect]]),
        [
            Range(
                f"Predict its log loss ratio in {LINES[new_line]} from all that is known, and exponentiate to get a loss ratio.",
                key,
                {
                    WRONG_CELL_INTERACTION: key * math.exp(other_cell_effect),
                    COMPANY_EBLUP_DROPPED: key * math.exp(-company_effect),
                },
                [
                    "Of the three random effects for the new cell, which have the data told you about?",
                    "An effect with no data is predicted as zero.",
                ],
                remark="Five numbers are given, and not all of them belong to this cell. Add those that do before you exponentiate.",
            )
        ],
        "A prediction is the fixed part plus the best prediction of each random effect in the row. This row has three: the company's, the line's, and "
        f"that of the two together. The company has data from its other lines, and {LINES[new_line]} has data from other companies, so both EBLUPs apply. "
        f"The combination has never been observed and is independent of all that has, so it is predicted by its mean, 0. The two entries for {LINES[old_line]} belong to another cell."
        f"$${mean} {company_effect:+.3f} {line_effects[new_line]:+.3f} + 0 = {math.log(key):.3f}, \\qquad e^{{{math.log(key):.3f}}} = {key:.3f}.$$"
        f"That loss ratio of {key:.0%} is a median. The mean is somewhat higher.",
        parameters={
            "mean": mean,
            "company_effect": company_effect,
            "line_effect": line_effects[new_line],
            "other_cell_effect": other_cell_effect,
        },
    )


@cache
def _fit_variance_power(line: str) -> Fit:
    data = _load_schedule_p()
    return fit(
        f"{RESPONSE} ~ factor(accident_year) + (1 | company)", data[data.line == line], variance=VarPower("premium")
    )


@register_exercise("15-size-and-noise", "Big books and small", "B4", 2, core=False, section="15.3")
def build_size_and_noise(draw: SeededRandom) -> Problem:
    line, premium_ratio = (
        draw.choose_item(["comauto", "othliab", "ppauto", "wkcomp"]),
        draw.choose_item([5, 10, 20, 50, 100]),
    )
    power = round(_fit_variance_power(line).parameters["power"], 2)
    model = Model("y ~ 1", {"residual": 1}, residual=Residual(power=("premium", power)))
    ratio = float(model.variance(at={"premium": 1}) / model.variance(at={"premium": premium_ratio}))
    return Problem(
        f"{_SCHEDULE_P_SCENARIO} Log loss ratios for {LINES[line]} are fitted with a residual standard deviation proportional to the "
        f"premium raised to the power {power}. One company's premium is {premium_ratio} times another's.",
        [
            Number(
                "The smaller company's residual variance is how many times the larger's?",
                ratio,
                {
                    POWER_NOT_DOUBLED: ratio**0.5,
                    VARIANCE_TAKEN_AS_INVERSE_TO_EXPOSURE: premium_ratio,
                    VARIANCE_RATIO_INVERTED: 1 / ratio,
                },
                [
                    "Find the ratio of the standard deviations first.",
                    "A negative power makes the larger book the steadier.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: carry(premium_ratio**-power) ** 2,
                    lambda carry: 1 / carry(carry(premium_ratio**power) ** 2),
                ),
            )
        ],
        r"This is a power variance function: the standard deviation is $\sigma v^\delta$, for a premium $v$. In a ratio $\sigma$ cancels, and only the ratio of the premiums is left. "
        f"The smaller company has $1/{premium_ratio}$ of the premium, so its standard deviation is larger by the factor"
        f"$$(1/{premium_ratio})^{{{power}}} = {format_number(ratio**0.5)}.$$"
        f"Squaring gives the ratio of the variances, ${format_number(ratio**0.5)}^2 \\approx {ratio:.2f}$. Weighting by premium would assume {premium_ratio}, so size steadies a book less than that weighting supposes.",
        parameters={"power": power, "premium_ratio": premium_ratio},
    )
