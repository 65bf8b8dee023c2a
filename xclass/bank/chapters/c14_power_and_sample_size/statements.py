"""Exercises composed from chapter 14's claims, and from claims on two drawn plans."""

from xclass.bank.chapters.c14_power_and_sample_size.mistakes import (
    ASSIGNMENT_MISJUDGED,
    DESIGN_EFFECT_MISJUDGED,
    EFFECTIVE_SIZE_MISJUDGED,
    PRECISION_MISJUDGED,
)
from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.scenario_claims import draw_comparison_claim, draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.power import compute_difference_se
from xclass.formatting import format_number, format_table
from xclass.questions.statements import Claim


@register_exercise("14-three-statements", "Planning a study", "B1", 3, section="14.2")
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "14")


@register_exercise("14-select-all", "Clusters and precision", "B2", 2, section="14.2")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "14")


@register_exercise(
    "14-planning-statements", "Planning a study", "B1", 3, replaces="14-three-statements", edition=2, section="14.2"
)
def build_planning_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "14",
        solution=r"With $m$ clusters of $n$, the mean has variance $\sigma^2_\text{cluster}/m + \sigma^2/(mn)$. That "
        r"exceeds the variance under independence by the design effect, $1 + (n - 1) \times \text{ICC}$. "
        "Power is the probability of rejecting $H_0$ when a stated effect is real, and it rises with that "
        "effect's size in standard errors.",
    )


@register_exercise(
    "14-select-true", "Clusters and precision", "B2", 2, replaces="14-select-all", edition=2, section="14.4"
)
def build_select_true(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "14",
        solution="An estimate's variance has a term for the cluster effects and a term for the residuals. Ask which of "
        "the two a change would shrink, and whether the first cancels from the comparison.",
    )


@register_exercise("14-two-plans", "Two plans for one trial", "B2", 3, section="14.6")
def build_two_plans(draw: SeededRandom) -> Problem:
    """Ask which statements on the precision and power of two sampling plans are true."""
    between, within = draw.choose_item([5, 10, 20, 25]), draw.choose_item([100, 150, 200, 300])
    counts, sizes = (
        sorted(draw.sample_items([10, 16, 20, 30, 40], 2)),
        sorted(draw.sample_items([6, 10, 20, 30, 50], 2)),
    )
    plans = draw.shuffle_items(zip(counts, reversed(sizes), strict=True))
    (m, n), is_split, model = plans[0], draw.choose_item([True, False]), build_intercept_model(between, within)
    total, icc = between + within, model.correlation(same="cluster")
    effects = [float(model.design_effect(n=size)) for _, size in plans]
    mean_variances = [float(total / model.effective_size(n=size, clusters=count)) for count, size in plans]
    standard_errors = [float(compute_difference_se(model, size, count, is_split)) for count, size in plans]
    draw.require(all(max(pair) > 1.05 * min(pair) for pair in (mean_variances, standard_errors)))
    variance_formulas = [
        rf"4 \times {within}/{count * size}" if is_split else rf"4 \times ({between}/{count} + {within}/{count * size})"
        for count, size in plans
    ]
    se_workings = [
        rf"$\sqrt{{{formula}}} = {format_number(se)}$"
        for formula, se in zip(variance_formulas, standard_errors, strict=True)
    ]
    office_role = "cancel from the difference" if is_split else "stay in the difference"
    claims = [
        draw_comparison_claim(
            draw,
            "Plan P's design effect for the overall mean",
            effects[0],
            1 + (m - 1) * icc,
            rf"It is $1 + ({n} - 1) \times {format_number(icc)} = {format_number(effects[0])}$.",
            DESIGN_EFFECT_MISJUDGED,
        ),
        Claim(
            "Plan P has a larger design effect for the overall mean than plan Q.",
            effects[0] > effects[1],
            f"The design effect grows with the claims in each office, of which P has {n} and Q has {plans[1][1]}. "
            "The number of offices does not enter it.",
            DESIGN_EFFECT_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            "Plan P's effective sample size for the overall mean",
            m * n / effects[0],
            m * n / effects[0] ** 0.5,
            rf"It is the rows over the design effect, ${m * n}/(1 + {n - 1} \times {format_number(icc)}) = "
            f"{format_number(m * n / effects[0])}$.",
            EFFECTIVE_SIZE_MISJUDGED,
        ),
        Claim(
            "Plan P estimates the overall mean more precisely than plan Q.",
            mean_variances[0] < mean_variances[1],
            f"The variances are ${between}/{m} + {within}/{m * n} = {format_number(mean_variances[0])}$ and "
            f"${between}/{plans[1][0]} + {within}/{plans[1][0] * plans[1][1]} = {format_number(mean_variances[1])}$.",
            PRECISION_MISJUDGED,
        ),
        Claim(
            "In plan P, the office effects supply more than half of the variance of the overall mean.",
            between * n > within,
            f"The offices supply ${between}/{m} = {format_number(between / m)}$, and the residuals "
            f"${within}/{m * n} = {format_number(within / (m * n))}$.",
            PRECISION_MISJUDGED,
        ),
        Claim(
            "Plan P has more power than plan Q to detect the procedure's effect.",
            standard_errors[0] < standard_errors[1],
            f"The smaller standard error has more power. P's is {se_workings[0]}, and Q's is {se_workings[1]}.",
            ASSIGNMENT_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            "Under plan P, the standard error of the procedure's estimated effect",
            standard_errors[0],
            float(compute_difference_se(model, n, m, not is_split)),
            f"The office effects {office_role}, so it is {se_workings[0]}.",
            ASSIGNMENT_MISJUDGED,
        ),
        Claim(
            "Treating the claims as independent would understate the standard error of the procedure's effect.",
            not is_split,
            f"The office effects {office_role}, so an analysis that ignores the offices makes the standard error "
            f"too {'large' if is_split else 'small'}.",
            ASSIGNMENT_MISJUDGED,
        ),
    ]
    draw.require(between * n != within)
    assignment = (
        "Each office will use it on half of its claims, and the old procedure on the rest."
        if is_split
        else "Half of the offices will use it on all their claims, and the rest will keep the old procedure."
    )
    table = format_table(
        ["Plan", "Offices", "Claims in each"], [[name, *plan] for name, plan in zip("PQ", plans, strict=True)]
    )
    return Problem(
        f"An insurer will test a new claims procedure, whose effect is the same in every office. {assignment} The "
        f"variance between offices is {between} and the residual variance is {within}. Treat both as known.\n\n"
        f"{table}",
        [draw_statements(draw, claims, "Keep the overall mean apart from the difference between the two procedures.")],
        "Two different estimates are in play. With $m$ offices of $n$ claims, the overall mean has variance "
        rf"${between}/m + {within}/(mn)$, and its design effect uses $\text{{ICC}} = {between}/{total} = "
        f"{format_number(icc)}$.\n\n"
        "The procedure's effect is a difference of two means, each from half of the data, which multiplies a "
        f"variance by 4. Here the procedure varies {'within' if is_split else 'only between'} offices, so the "
        f"office effects {office_role}.",
        parameters={"between": between, "within": within, "plans": plans, "is_split": is_split},
    )
