"""Exercises on crossed random intercepts with an interaction."""

from collections.abc import Iterable
from typing import Any

from xclass.bank.chapters.c03_crossed_factors.mistakes import (
    BOTH_SHARED,
    CANCELLATION_MISJUDGED,
    CELL_MISJUDGED,
    INTERACTION_OMITTED,
    INTERACTION_ONLY,
    INTERACTION_SHARED,
    PAIR_MISJUDGED,
    PARAMETERS_MISCOUNTED,
    TOTAL_MISJUDGED,
)
from xclass.bank.chapters.c03_crossed_factors.scenarios import REPLICATED_SCENARIOS, CrossedScenario, draw_variances
from xclass.bank.common.scenario_claims import draw_comparison_claim, draw_filled_claim, draw_statements
from xclass.bank.common.variance_mistakes import RESIDUAL_SHARED, SD_AS_VARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.number import Number
from xclass.questions.statements import Claim


def _format_equation(scenario: CrossedScenario, heading: str, values: Iterable[Any]) -> str:
    """Return the equation of the model with an interaction, and a table of its terms' `values` under `heading`."""
    terms = ["u_j", "v_k", "w_{jk}", r"\varepsilon_{ijk}"]
    rows = [[f"${term}$", value] for term, value in zip(terms, values, strict=True)]
    return (
        rf"For row $i$ with {scenario.factor_a} $j$ and {scenario.factor_b} $k$, the model is $$Y_{{ijk}} = \beta_0 + "
        f"{' + '.join(terms)}.$$ All the random terms are independent.\n\n{format_table(['Term', heading], rows)}"
    )


@register_exercise("03-same-cell", "Two rows in one cell", "B2", 2, section="3.5")
def build_same_cell(draw: SeededRandom, shows_equation: bool = False) -> Problem:
    """Ask for a covariance and a correlation in a model with an interaction.

    The model is an equation if `shows_equation` is true, and otherwise an lme4 formula.
    """
    scenario, (variance_a, variance_b, residual), interaction = (
        draw.choose_item(REPLICATED_SCENARIOS),
        draw_variances(draw),
        draw.next_decimal(0.02, 0.08, 0.01),
    )
    model, same = (
        scenario.build_model(variance_a, variance_b, residual, interaction),
        draw.choose_item([scenario.factor_a, scenario.factor_b]),
    )
    total_variance, shared, cell_covariance = (
        model.variance(),
        model.covariance(same=same),
        model.covariance(same=(scenario.factor_a, scenario.factor_b)),
    )
    covariance_part = Number(
        f"What is the covariance of two {scenario.units} with the same {scenario.factor_a} and the same "
        f"{scenario.factor_b}?",
        cell_covariance,
        {INTERACTION_OMITTED: variance_a + variance_b, INTERACTION_ONLY: interaction, RESIDUAL_SHARED: total_variance},
        ["Each response has four random terms.", "Only one of the four differs between these two."],
    )
    if shows_equation:
        specification = _format_equation(scenario, "Variance", [variance_a, variance_b, interaction, residual])
    else:
        specification = (
            f"The random terms are `(1 | {scenario.factor_a}) + (1 | {scenario.factor_b}) + (1 | "
            f"{scenario.factor_a}:{scenario.factor_b})`.\n\n"
        ) + format_table(["Term", "Variance"], [[f"`{term}`", value] for term, value in model.variances.items()])
    return Problem(
        f"{scenario.description} {specification}",
        [
            covariance_part,
            Number(
                f"What is the correlation of {scenario.describe_pair(same)}?",
                model.correlation(same=same),
                {
                    INTERACTION_SHARED: (shared + interaction) / total_variance,
                    INTERACTION_OMITTED: shared / (total_variance - interaction),
                    BOTH_SHARED: (variance_a + variance_b) / total_variance,
                },
                ["These two are in different cells.", "They share one term, and the total has all four."],
                follows=[covariance_part],
                rule=lambda cell_covariance: shared / (cell_covariance + residual),
            ),
        ],
        f"The third random term is an interaction, drawn once for each pairing of {scenario.factor_a} and "
        f"{scenario.factor_b}. Two rows share it only if both labels match.\n\n"
        rf"**(a)** Two {scenario.units} in one cell share everything but the residual: $$\text{{Covariance}} = "
        f"{format_number(variance_a)} + {format_number(variance_b)} + {format_number(interaction)} = "
        f"{format_number(cell_covariance)}.$$\n\n"
        f"**(b)** These two are in different cells, so they share only the {same}'s effect. Each still contains all "
        f"four terms, so the total variance is ${format_number(cell_covariance)} + {format_number(residual)} = "
        rf"{format_number(total_variance)}$, and $$\text{{Correlation}} = "
        rf"\frac{{{format_number(shared)}}}{{{format_number(total_variance)}}} = {format_number(shared / total_variance)}.$$",
        parameters={
            "variance_a": variance_a,
            "variance_b": variance_b,
            "interaction": interaction,
            "residual": residual,
            "shares_a": same == scenario.factor_a,
        },
    )


@register_exercise("03-cell-covariance", "Two rows in one cell", "B2", 2, replaces="03-same-cell", section="3.5")
def build_cell_covariance(draw: SeededRandom) -> Problem:
    """Ask for a covariance and a correlation, given the equation of a model with an interaction."""
    return build_same_cell(draw, shows_equation=True)


@register_exercise("03-from-output", "Crossed terms in a printout", "B3", 3, section="3.5")
def build_from_output(draw: SeededRandom, shows_equation: bool = False) -> Problem:
    """Ask for a correlation, given the standard deviations of crossed terms and their interaction.

    They follow the model's equation if `shows_equation` is true, and are otherwise in an lme4 printout.
    """
    scenario, residual_sd = draw.choose_item(REPLICATED_SCENARIOS), draw.next_decimal(0.45, 0.7, 0.01)
    sd_a, sd_b, interaction_sd = (
        draw.next_decimal(0.2, 0.45, 0.01),
        draw.next_decimal(0.2, 0.45, 0.01),
        draw.next_decimal(0.12, 0.3, 0.01),
    )
    model = scenario.build_model(sd_a**2, sd_b**2, residual_sd**2, interaction_sd**2)
    total, same = (
        model.variance(),
        draw.choose_item([(scenario.factor_a,), (scenario.factor_b,), (scenario.factor_a, scenario.factor_b)]),
    )
    shared, key = model.covariance(same=same), model.correlation(same=same)
    mistakes = {SD_AS_VARIANCE: scenario.build_model(sd_a, sd_b, residual_sd, interaction_sd).correlation(same=same)}
    if len(same) == 2:
        pair = f"two {scenario.units} with the same {scenario.factor_a} and the same {scenario.factor_b}"
        mistakes |= {INTERACTION_OMITTED: (sd_a**2 + sd_b**2) / total, INTERACTION_ONLY: interaction_sd**2 / total}
        shared_description = "everything but the residual"
    else:
        pair, shared_description = scenario.describe_pair(same[0]), f"only the {same[0]}'s effect"
        mistakes |= {INTERACTION_SHARED: (shared + interaction_sd**2) / total, BOTH_SHARED: (sd_a**2 + sd_b**2) / total}
    terms = {
        f"{scenario.factor_a}:{scenario.factor_b}": interaction_sd,
        scenario.factor_a: sd_a,
        scenario.factor_b: sd_b,
    }
    sds = (sd_a, sd_b, interaction_sd, residual_sd)
    shared_sds = sds[:3] if len(same) == 2 else (terms[same[0]],)
    if shows_equation:
        specification = _format_equation(scenario, "Standard deviation", sds)
        reading = "The terms $u_j$ and $v_k$ have one subscript each, so they are crossed, and $w_{jk}$"
    else:
        lines = "".join(f" {term:<18} (Intercept) {float(sd):.2f}\n" for term, sd in terms.items())
        specification = (
            f"Part of the output is below.\n\n```\nRandom effects:\n {'Groups':<18} Name        Std.Dev.\n"
            f"{lines} {'Residual':<30} {float(residual_sd):.2f}\n```"
        )
        reading = "The two crossed factors each have a line of their own, and the line with a colon"
    return Problem(
        f"{scenario.description} {specification}",
        [
            Range(
                f"Calculate the correlation between {pair}.",
                key,
                mistakes,
                ["Read the heading of the last column.", "Square all four. Put only the shared terms on top."],
                end_weight=100 if shows_equation else 2,
                remark="All four variances belong in the denominator. Decide separately for each whether the pair share "
                "it.",
            )
        ],
        f"{reading} is their interaction. A pair share the interaction only if both labels match. The numbers are "
        r"standard deviations, so square first: $$\text{Total variance} = "
        f"{' + '.join(f'{format_number(sd)}^2' for sd in sds)} = "
        rf"{format_number(total)}.$$ These two {scenario.units} share {shared_description}, so $$\text{{Covariance}} "
        f"= {' + '.join(f'{format_number(sd)}^2' for sd in shared_sds)} = {format_number(shared)}.$$ The "
        f"correlation is the shared variance over the total, ${format_number(shared)}/{format_number(total)} = "
        f"{format_number(key)}$. In other words, what they have in common accounts for about "
        f"{round(100 * float(key))}% of the variance of either.",
        parameters={
            "sd_a": sd_a,
            "sd_b": sd_b,
            "interaction_sd": interaction_sd,
            "residual_sd": residual_sd,
            "shares_a": scenario.factor_a in same,
            "shares_b": scenario.factor_b in same,
        },
    )


@register_exercise("03-from-equation", "A crossed correlation", "B2", 3, replaces="03-from-output", section="3.5")
def build_from_equation(draw: SeededRandom) -> Problem:
    """Ask for a correlation, given a crossed model's equation and its standard deviations."""
    return build_from_output(draw, shows_equation=True)


@register_exercise("03-table-statements", "A table of covariance parameters", "B3", 3, section="3.5")
def build_table_statements(draw: SeededRandom) -> Problem:
    """Ask which statements follow from the variances of crossed terms, with or without an interaction."""
    scenario, (variance_a, variance_b, residual) = draw.choose_item(REPLICATED_SCENARIOS), draw_variances(draw)
    has_interaction = draw.choose_item([True, False])
    interaction = draw.next_decimal(0.03, 0.09, 0.01) if has_interaction else None
    factor_a, factor_b = scenario.factor_a, scenario.factor_b
    model = scenario.build_model(variance_a, variance_b, residual, interaction)
    total, cell_covariance = model.variance(), model.covariance(same=(factor_a, factor_b))
    same, other = draw.shuffle_items([factor_a, factor_b])
    shared, unshared = model.covariance(same=same), model.covariance(same=other)
    cell_pair = f"two {scenario.units} with the same {factor_a} and the same {factor_b}"
    estimates = {term.replace(":", "*"): variance for term, variance in model.variances.items() if term != "residual"}
    estimates["Residual"] = residual
    cell_note = "the interaction" if has_interaction else "no interaction"
    claims = [
        draw_comparison_claim(
            draw,
            f"The correlation of {cell_pair}",
            cell_covariance / total,
            max(shared, unshared) / total,
            f"They share all but the residual, so it is $({format_number(total)} - "
            f"{format_number(residual)})/{format_number(total)} = {format_number(cell_covariance / total)}$.",
            CELL_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            f"The correlation of {scenario.describe_pair(same)}",
            shared / total,
            cell_covariance / total,
            f"They share the {same} alone, so it is ${format_number(shared)}/{format_number(total)} = "
            f"{format_number(shared / total)}$.",
            PAIR_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            f"The covariance of {scenario.describe_pair(other)}",
            unshared,
            cell_covariance,
            f"They share the {other} alone, and its variance is {format_number(unshared)}.",
            PAIR_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            "The marginal standard deviation of one response",
            total**0.5,
            residual**0.5,
            rf"It is the root of the total variance, $\sqrt{{{format_number(total)}}} = {format_number(total**0.5)}$.",
            TOTAL_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            f"The variance of the difference between {scenario.describe_pair(same)}",
            2 * (total - shared),
            2 * residual,
            rf"Only the {same}'s effect cancels, which leaves $2 \times ({format_number(total)} - "
            f"{format_number(shared)}) = {format_number(2 * (total - shared))}$.",
            CANCELLATION_MISJUDGED,
        ),
        Claim(
            f"Sharing only the {same} makes two {scenario.units} more correlated than sharing only the {other}.",
            bool(shared > unshared),
            f"The two covariances are {format_number(shared)} and {format_number(unshared)}, and both are divided "
            "by the same total.",
            PAIR_MISJUDGED,
        ),
        Claim(
            f"The covariance of {cell_pair} is the sum of the {factor_a} and {factor_b} variances.",
            not has_interaction,
            f"That holds exactly when the pairing has no effect of its own. This model has {cell_note}, and the "
            f"covariance is {format_number(cell_covariance)}.",
            CELL_MISJUDGED,
        ),
        Claim(
            f"If each pairing of {factor_a} and {factor_b} had just one row, two of the variances would be confounded.",
            has_interaction,
            "With one row in each cell, an interaction is confounded with the residual, and the main effects are "
            f"not. This model has {cell_note}.",
            CELL_MISJUDGED,
        ),
        draw_filled_claim(
            draw,
            "The model has {} parameters in all.",
            len(estimates) + 1,
            8 - len(estimates),
            f"It has the overall mean and {len(estimates)} variances, whatever the numbers of levels.",
            PARAMETERS_MISCOUNTED,
        ),
    ]
    return Problem(
        f"{scenario.description} The only fixed effect is the overall mean, and all the random terms are "
        "independent. The table lists every covariance parameter. Take the estimates as the true values.\n\n"
        f"{format_table(['Covariance parameter', 'Estimate'], [[f'`{term}`', value] for term, value in estimates.items()])}",
        [
            draw_statements(
                draw, claims, "Add up the total variance, and see whether the table has a row for the pairing."
            )
        ],
        "A table of covariance parameters holds variances, so nothing needs squaring. The factors are crossed, and "
        f"a random interaction would appear as a row with a star. This model has {cell_note}. One response contains "
        rf"every term: $$\text{{Total variance}} = {' + '.join(map(format_number, estimates.values()))} = "
        f"{format_number(total)}.$$ Two responses share a factor's effect when that label matches, and they share "
        "an interaction only when both labels do.",
        parameters={"variances": (variance_a, variance_b, residual, interaction or 0), "factors": (factor_a, factor_b)},
    )
