"""Three statements about the three-level booklet."""

from xclass.bank.chapters.c18_three_level_clustered.booklet import ThreeLevelBooklet
from xclass.bank.chapters.c18_three_level_clustered.mistakes import (
    AIC_PARAMETERS_MISCOUNTED,
    BOX_SPREADS_MISREAD,
    CRITERION_ACROSS_ROWS,
    DIFFERENT_ROWS_COMPARED,
    F_TABLE_MISREAD,
    LOST_GROUPS_MISJUDGED,
    WRONG_PAIR,
    WRONG_VARIANCE_LEVEL,
)
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.scenario_claims import draw_statements, list_measured_claims, list_threshold_claims
from xclass.bank.plots import summarize_box
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.statements import Claim


def _list_comparison_claims(draw: SeededRandom, booklet: ThreeLevelBooklet) -> list[Claim]:
    s, label = booklet.scenario, booklet.get_label

    def compare_rows(first: str, second: str) -> tuple[bool, str]:
        counts = [booklet.count_units(name)[0] for name in (first, second)]
        if counts[0] == counts[1]:
            return True, f"Both are fitted by ML to the same {counts[0]} rows."
        return (
            False,
            f"They have {counts[0]} and {counts[1]} observations, so their likelihoods describe different data.",
        )

    nested = draw.choose_item([("level1", "level3"), ("refit", "level2"), ("null", "level2"), ("refit", "level3")])
    ranked = draw.choose_item([("null", "level3"), ("reduced", "level1"), ("level2", "level3"), ("null", "refit")])
    is_valid, reason = compare_rows(*nested)
    outer_counts = [booklet.count_units(name)[2] for name in ("level1", "level2")]
    name = draw.choose_item(["level1", "level2", "level3"])
    count = booklet.fits[name, "ML"].n_parameters
    stated_count = count + draw.choose_item([0, 0, 0, -1, -3, 1])
    return [
        Claim(
            f"The ML fits of {label(nested[0])} and {label(nested[1])} give a valid likelihood ratio test.",
            is_valid,
            f"{reason} The first is {'also' if is_valid else 'nevertheless'} a special case of the second.",
            DIFFERENT_ROWS_COMPARED,
        ),
        Claim(
            f"It is valid to choose between the ML fits of {label(ranked[0])} and {label(ranked[1])} by AIC.",
            *compare_rows(*ranked),
            CRITERION_ACROSS_ROWS,
        ),
        Claim(
            f"In at least one {s.outer}, `{s.w}` is missing for all the {s.inner}s.",
            outer_counts[1] < outer_counts[0],
            f"Such {s.outer}s would leave the fit. {label('level1')} has {outer_counts[0]} {s.outer}s, and {label('level2')}, "
            f"which needs `{s.w}`, has {outer_counts[1]}.",
            LOST_GROUPS_MISJUDGED,
        ),
        Claim(
            f"The AIC of {label(name)} charges for {stated_count} parameters.",
            stated_count == count,
            f"It has {count - 3} fixed coefficients and three variances, which make {count}.",
            AIC_PARAMETERS_MISCOUNTED,
        ),
    ]


def _list_estimate_claims(booklet: ThreeLevelBooklet) -> list[Claim]:
    s, label = booklet.scenario, booklet.get_label
    residual, inner, outer = booklet.get_variances("null")
    correlation = (inner + outer) / (residual + inner + outer)
    p_value = booklet.fits["level3", "REML"].anova("marginal").p[s.factor]
    _, last_inner, last_outer = booklet.get_variances("level3")
    spreads = f"The {s.inner} and {s.outer} standard deviations are {last_inner**0.5:.2f} and {last_outer**0.5:.2f}."
    f_test = f"The marginal F test has a p-value {'below 0.0001' if p_value < 1e-4 else f'of {p_value:.4f}'}."
    heights = [summarize_box(values).height for values in booklet.list_residuals_by_level()]
    return [
        *list_threshold_claims(
            correlation,
            0.05,
            0.025,
            f"By the REML fit of {label('null')}, two {s.row}s of one {s.inner} have a correlation above {{}}.",
            rf"They share both intercepts: $({outer:.2f} + {inner:.2f})/({outer:.2f} + {inner:.2f} + {residual:.2f}) \approx {correlation:.3f}$.",
            WRONG_PAIR,
        ),
        *list_measured_claims(
            last_inner / last_outer,
            (0.95, 1.05),
            f"By the REML fit of {label('level3')}, more variance is left at level 2 than at level 3.",
            spreads,
            WRONG_VARIANCE_LEVEL,
        ),
        *list_measured_claims(
            -p_value,
            (-0.06, -0.04),
            f"In {label('level3')}, the Type III F test of `{s.factor}` is significant at the 5% level.",
            f_test,
            F_TABLE_MISREAD,
        ),
        *list_measured_claims(
            max(heights) / min(heights),
            (1.25, 1.7),
            f"The residual box plots suggest a separate residual variance for each `{s.factor}`.",
            (
                "The three boxes have nearly the same height.",
                f"The tallest box is about {max(heights) / min(heights):.1f} times as tall as the shortest.",
            ),
            BOX_SPREADS_MISREAD,
        ),
    ]


@register_exercise(
    "18-booklet-statements",
    "Booklet: three statements on a step-up analysis",
    "B3",
    3,
    topic="case-study judgement",
    booklet=True,
    section="18.6",
)
def build_booklet_statements(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ThreeLevelBooklet, draw.variant)
    s, label = booklet.scenario, booklet.get_label
    menu = _list_comparison_claims(draw, booklet) + _list_estimate_claims(booklet)
    return Problem(
        booklet.text,
        [draw_statements(draw, menu, "List each model's fixed part, random part and number of observations.")],
        f"The model numbers do not follow the order of work, so map the booklet first. {label('null')} is the variance components model, "
        f"and {label('reduced')} drops one of its intercepts. {label('level1')} adds the level 1 covariates, and {label('level3')} adds "
        f"`{s.z}` to those. These four use all {booklet.count_units('null')[0]} rows. {label('level2')} has `{s.w}` and so only "
        f"{booklet.count_units('level2')[0]} rows, and {label('refit')} is {label('level1')} refitted to those.",
        parameters={"booklet": booklet},
    )
