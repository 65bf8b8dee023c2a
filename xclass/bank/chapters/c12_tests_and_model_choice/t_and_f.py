"""Degrees of freedom, t intervals and F tests."""

import numpy as np
lazy import pandas as pd
lazy from scipy import special

from xclass.bank.chapters.c12_tests_and_model_choice.mistakes import (
    COEFFICIENTS_NOT_SUBTRACTED,
    DF_FROM_WRONG_LEVEL,
    HALF_WIDTH_GIVEN,
    LAST_TYPE_I_OVERLOOKED,
    LEVEL_ABOVE_NOT_SUBTRACTED,
    REGRESSION_DF,
    TYPE_I_TAKEN_FOR_TYPE_III,
    WRONG_ROW_READ,
)
from xclass.bank.chapters.c12_tests_and_model_choice.scenarios import SimulatedStudy
from xclass.bank.common.likelihood_ratio_mistakes import (
    FACTOR_AS_ONE_DF,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.number import Number
lazy from xclass.fitting.result import fit


@register_exercise("12-denominator-df", "Degrees of freedom by level", "B3", 2, topic="other tests", section="12.5")
def build_denominator_df(draw: SeededRandom) -> Problem:
    office_count, adjusters_per_office, claims_per_adjuster, peril_count = (
        draw.next_integer(6, 12),
        draw.next_integer(3, 5),
        draw.next_integer(4, 6),
        draw.next_integer(3, 4),
    )
    adjuster_count, n = office_count * adjusters_per_office, office_count * adjusters_per_office * claims_per_adjuster
    row = np.arange(n)
    adjuster, office = row // claims_per_adjuster, row // (claims_per_adjuster * adjusters_per_office)
    data = pd.DataFrame({"office": office, "adjuster": adjuster, "urban": office % 2, "size": draw.next_normals(n)})
    data["tenure"], data["peril"] = (
        np.array(draw.next_normals(adjuster_count))[adjuster],
        np.array(list("ABCD"))[row % peril_count],
    )
    data["days"] = draw.next_normals(n)
    fitted = fit("days ~ urban + tenure + size + peril + (1 | office/adjuster)", data)
    outer, middle, inner = (int(fitted.fixed.df[name]) for name in ("urban", "tenure", "size"))
    regression_df = n - len(fitted.fixed)

    def create_part(name: str, key: int, mistakes: dict[Mistake, int], hint: str) -> Number:
        hints = [f"At which level does `{name}` vary?", hint]
        return Number(f"How many for `{name}`?", key, {REGRESSION_DF: regression_df, **mistakes}, hints, exact=True)

    return Problem(
        f"There are {office_count} offices, {adjusters_per_office} adjusters in each office, and {claims_per_adjuster} claims for each adjuster. The model is "
        f"`{fitted.formula}`. Here `urban` is 0 or 1 for each office and `tenure` is each adjuster's years of service. "
        f"Both `size` (numeric) and `peril` ({peril_count} levels) vary from claim to claim. "
        "Find the degrees of freedom that nlme gives each t test.",
        [
            create_part(
                "urban",
                outer,
                {DF_FROM_WRONG_LEVEL: inner, LEVEL_ABOVE_NOT_SUBTRACTED: outer + 1},
                "Take the offices, less one for the intercept, less the office-level coefficients.",
            ),
            create_part(
                "tenure",
                middle,
                {
                    DF_FROM_WRONG_LEVEL: inner,
                    LEVEL_ABOVE_NOT_SUBTRACTED: adjuster_count - 1,
                    COEFFICIENTS_NOT_SUBTRACTED: middle + 1,
                },
                "Take the adjusters, less the offices, less the adjuster-level coefficients.",
            ),
            create_part(
                "size",
                inner,
                {FACTOR_AS_ONE_DF: n - adjuster_count - 2, COEFFICIENTS_NOT_SUBTRACTED: n - adjuster_count},
                "Take the claims, less the adjusters, less all the claim-level coefficients.",
            ),
        ],
        "nlme tests each covariate at the level where it varies. It takes the number of units at that level, less the number at "
        "the level above (one, at the top), less the coefficients that belong to the level. "
        rf"There are ${office_count} \times {adjusters_per_office} = {adjuster_count}$ adjusters and ${adjuster_count} \times {claims_per_adjuster} = {n}$ claims."
        f"\n\n`urban` compares whole offices, and is the only coefficient at that level: ${office_count} - 1 - 1 = {outer}$.\n\n"
        f"`tenure` compares adjusters within an office, and is also alone at its level: ${adjuster_count} - {office_count} - 1 = {middle}$.\n\n"
        f"`size` compares claims within an adjuster. It shares that level with the {peril_count - 1} coefficients of `peril`, which makes "
        f"{peril_count} in all: ${n} - {adjuster_count} - {peril_count} = {inner}$.\n\n"
        "So more claims for the same adjusters would add degrees of freedom for `size`, and none for the other two.",
        parameters={
            "office_count": office_count,
            "adjusters_per_office": adjusters_per_office,
            "claims_per_adjuster": claims_per_adjuster,
            "peril_count": peril_count,
        },
    )


@register_exercise("12-interval", "An interval from a printout", "B3", 3, topic="other tests", section="12.5")
def build_interval(draw: SeededRandom) -> Problem:
    study = SimulatedStudy(draw, cluster_range=(6, 9), flag=1)
    scenario, m = study.scenario, study.cluster_count
    fixed = study.fit(scenario.x, scenario.flag, study.intercepts).fixed
    df, within_df, se = int(fixed.df[scenario.flag]), int(fixed.df[scenario.x]), round(fixed.se[scenario.flag], 3)
    points = {k: round(float(special.stdtrit(k, 0.975)), 3) for k in (df - 1, df, df + 1, within_df, study.n - 3)}
    lines = [f"{name:<11} {row.estimate:>7.3f} {row.se:>9.3f}" for name, row in fixed.iterrows()]
    printout = "\n".join(
        [f"Fixed effects:  {scenario.y} ~ {scenario.x} + {scenario.flag}", f"{'Value':>19} Std.Error", *lines]
    )
    width = 2 * points[df] * se
    return Problem(
        f"{study.describe_data(factor=False, flag=True)} The model has a random intercept for each {scenario.cluster}. Part of nlme's "
        f"output is below.\n\n```\n{printout}\n```\n\n"
        + format_table(["df", *points], [["97.5th percentile of t", *(f"{t:.3f}" for t in points.values())]]),
        [
            Range(
                f"Using nlme's degrees of freedom, calculate the full width of the 95% confidence interval for the "
                f"coefficient of `{scenario.flag}`.",
                width,
                {
                    DF_FROM_WRONG_LEVEL.with_reason(
                        f"This uses {within_df} df, the count for a covariate that varies within {scenario.clusters}."
                    ): 2 * points[within_df] * se,
                    HALF_WIDTH_GIVEN: width / 2,
                },
                [
                    f"`{scenario.flag}` compares whole {scenario.clusters}.",
                    f"Start from {m}, and take off two coefficients.",
                ],
                remark="With so few degrees of freedom the percentile is above 2, so the full width is more than four standard errors.",
            )
        ],
        r"The interval is $\hat\beta \pm t \times \text{se}$, so its full width is twice the $t$ percentile times the standard error. "
        f"The printout omits the DF column, so we have to count.\n\n`{scenario.flag}` is constant within each {scenario.cluster}. The evidence about it "
        f"is therefore the {m} {scenario.clusters}, and not the {study.n} rows. The intercept and this coefficient use one degree of freedom each, "
        f"which leaves ${m} - 1 - 1 = {df}$. The percentile on {df} df is {points[df]:.3f}, and the row for `{scenario.flag}` gives the standard error:\n\n"
        rf"$$\text{{width}} = 2 \times {points[df]:.3f} \times {se:.3f} = {width:.3f}.$$"
        f"\n\nThe interval reaches half of that on each side of the estimate. It is wide because so few {scenario.clusters} are being compared.",
        parameters={"cluster_count": m, "cluster_size": study.cluster_size, "se": se},
    )


@register_exercise("12-type-three", "Type III from Type I", "B3", 3, topic="other tests", section="12.6")
def build_type_three(draw: SeededRandom) -> Problem:
    study = SimulatedStudy(draw, factor=0.3, overlap=0.7)
    scenario = study.scenario
    terms = draw.shuffle_items([scenario.x, scenario.factor])
    asked, other = draw.shuffle_items(terms)
    fits = [study.fit(*order, study.intercepts) for order in (terms, terms[::-1])]
    first, last = (fits[terms[0] != asked].anova().F, fits[terms[0] == asked].anova().F)
    key = f"{fits[0].anova('marginal').F[asked]:.2f}"
    distractors = {
        f"{first[asked]:.2f}": TYPE_I_TAKEN_FOR_TYPE_III.with_reason(
            f"This tests `{asked}` when it comes first, with no allowance for `{other}`."
        ),
        f"{first[other]:.2f}": WRONG_ROW_READ.with_reason(f"This is a Type III statistic, but for `{other}`."),
        f"{last[other]:.2f}": WRONG_ROW_READ.with_reason(f"This is the test of `{other}` when it comes first."),
        "It cannot be found from these tables": LAST_TYPE_I_OVERLOOKED.with_reason(
            "The last row of a sequential table allows for every other term, so it is a Type III test."
        ),
    }
    draw.require(len({key, *distractors}) == 5)
    tables = [
        f"{'':<8} numDF denDF F-value\n"
        + "\n".join(
            f"{t:<8} {r.num_df:>5.0f} {r.den_df:>5.0f} {r.F:>7.2f}" for t, r in fitted.anova().iloc[1:].iterrows()
        )
        for fitted in fits
    ]
    return Problem(
        f"{study.describe_data()} A model with both terms and a random intercept for each {scenario.cluster} is fitted twice, with the "
        "terms in different orders. These are its sequential (Type I) F tests.\n\n"
        + "\n\n".join(f"```\n{text}\n```" for text in tables),
        [
            Choice(
                f"Determine the Type III F statistic for `{asked}`.",
                key,
                distractors,
                ["A Type III test allows for all the other terms.", "A Type I test allows for the terms above it."],
            )
        ],
        "A Type III test judges a term after allowing for all the other terms. A Type I test allows only for the terms above it in the table. "
        "The two coincide in a table's last row, so look for the table that ends with the term in question.\n\n"
        f"`{asked}` comes last in the {'second' if terms[0] == asked else 'first'} table. There it is tested given `{other}`, and $F = {key}$. "
        f"The {first[asked]:.2f} in the other table differs because the two terms are related in these data: whichever enters first also "
        "carries part of the other's effect.",
        parameters={"asked": asked, "tables": [fitted.anova().F.iloc[1:].round(2).to_dict() for fitted in fits]},
    )
