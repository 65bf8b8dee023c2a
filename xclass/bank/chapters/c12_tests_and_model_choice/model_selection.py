"""Information criteria and top-down model selection."""

import math
from itertools import product
from typing import Any

import numpy as np

from xclass.bank.chapters.c12_tests_and_model_choice.mistakes import (
    AIC_AND_BIC_SWAPPED,
    AIC_PENALTY_NOT_SUBTRACTED,
    AIC_PENALTY_TOO_HEAVY,
    BIC_PENALTY_TOO_LIGHT,
    CLUSTERS_AS_BIC_SAMPLE_SIZE,
    CRITERION_MISCALCULATED,
    FIXED_COEFFICIENTS_NOT_COUNTED,
    FIXED_PART_MISJUDGED,
    LARGER_CRITERION_TAKEN_AS_BETTER,
    OTHER_CRITERION_PENALTY,
    PARAMETERS_MISCOUNTED,
    PENALTY_IGNORED,
    PENALTY_SIGN_REVERSED,
    RANDOM_PART_MISJUDGED,
    USABLE_FITS_OVERLOOKED,
    WRONG_SAMPLE_SIZE_IN_BIC,
)
from xclass.bank.chapters.c12_tests_and_model_choice.printed_tests import (
    compute_chi_square_point,
    compute_chi_square_tail,
    compute_five_percent_point,
    compute_statistic,
    draw_loglik,
    format_chi_square_table,
    format_distribution,
    format_loglik_table,
    format_method_table,
    format_ratio,
    round_loglik,
)
from xclass.bank.chapters.c12_tests_and_model_choice.scenarios import (
    SCENARIOS,
    Scenario,
    SimulatedStudy,
    format_lme_call,
)
from xclass.bank.common.crossed_options import sample_distractors
from xclass.bank.common.design_mistakes import REFERENCE_LEVEL_COUNTED
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.variance_mistakes import COVARIANCE_PARAMETER_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block, format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.number import Number


@register_exercise("12-aic-and-bic", "Two penalties", "B3", 2, section="12.7")
def build_aic_and_bic(draw: SeededRandom) -> Problem:
    study, method = SimulatedStudy(draw, cluster_range=(8, 11), slope=0.5), draw.choose_item(["REML", "REML", "ML"])
    scenario = study.scenario
    fitted = study.fit(scenario.x, scenario.factor, study.slopes, method=method)
    k, p, n = fitted.n_parameters, len(fitted.fixed), study.n
    sample_size, other_sample_size = (n - p, n) if method == "REML" else (n, n - p)
    count_part = Number(
        "How many parameters does nlme count in AIC and BIC?",
        k,
        {
            FIXED_COEFFICIENTS_NOT_COUNTED: k - p,
            COVARIANCE_PARAMETER_OMITTED: k - 1,
            REFERENCE_LEVEL_COUNTED: k + 1,
        },
        [
            "Count the fixed coefficients, with the intercept.",
            "Add the distinct entries of $D$, and the residual variance.",
        ],
        exact=True,
    )
    return Problem(
        f"{study.describe_data()} The model `{fitted.formula}`, with an unstructured $D$, is fitted by {method} in nlme. "
        "For $N$ rows and $p$ fixed coefficients, its BIC takes the sample size to be $N$ under ML and $N - p$ under REML.",
        [
            count_part,
            Number(
                "By how much does nlme's BIC exceed its AIC?",
                fitted.bic - fitted.aic,
                {
                    WRONG_SAMPLE_SIZE_IN_BIC: k * (math.log(other_sample_size) - 2),
                    CLUSTERS_AS_BIC_SAMPLE_SIZE: k * (math.log(study.cluster_count) - 2),
                    AIC_PENALTY_NOT_SUBTRACTED: k * math.log(sample_size),
                },
                [
                    "The log-likelihood cancels, which leaves the penalties.",
                    "For each parameter, AIC charges 2 and BIC the logarithm of the sample size.",
                ],
                follows=[count_part],
                rule=lambda k: list_rounded_results(lambda carry: carry(k * carry(math.log(sample_size))) - 2 * k),
            ),
        ],
        f"nlme counts the fixed coefficients and the covariance parameters, under either method. The fixed part has an intercept, a slope and "
        f"{study.level_count - 1} coefficients for `{scenario.factor}`, so $p = {p}$. The unstructured $D$ has two variances and a covariance, and there is "
        f"one residual variance. So $k = {p} + 3 + 1 = {k}$.\n\n"
        rf"There are ${study.cluster_count} \times {study.cluster_size} = {n}$ rows. Under {method}, BIC's sample size is "
        f"{f'$n = {n} - {p} = {sample_size}$' if method == 'REML' else f'$n = {n}$'}. "
        r"Both criteria start from $-2\ell$, which cancels and leaves the penalties:"
        "\n\n"
        rf"$$\text{{BIC}} - \text{{AIC}} = k \ln n - 2k = {k} \ln {sample_size} - 2 \times {k} = {format_number(fitted.bic - fitted.aic)}.$$"
        "\n\nThe gap says nothing about this model's fit. It shows only that BIC charges more for each parameter.",
        parameters={
            "method": method,
            "cluster_count": study.cluster_count,
            "row_count": n,
            "level_count": study.level_count,
        },
    )


def _has_clear_minimum(values: list[float]) -> bool:
    return bool(np.diff(sorted(values))[0] > 0.2)


def _write_criteria_problem(
    draw: SeededRandom,
    prompt: str,
    scenario: Scenario,
    extras: list[list[str]],
    logliks: list[float],
    level_count: int,
    row_count: int,
    crosses_errors: bool,
) -> Problem:
    """Return the choice among models that add `extras` to a common fixed part. `crosses_errors` selects the distractors."""
    counts = [4 + (scenario.flag in extra) + (level_count - 1) * (scenario.factor in extra) for extra in extras]
    aic, bic = (
        [penalty * k - 2 * loglik for k, loglik in zip(counts, logliks, strict=True)]
        for penalty in (2, math.log(row_count))
    )
    aic_index, bic_index = int(np.argmin(aic)), int(np.argmin(bic))

    def format_option(by_aic: Any, by_bic: Any) -> str:
        return f"AIC chooses model {by_aic + 1}, and BIC chooses model {by_bic + 1}"

    if crosses_errors:
        draw.require(_has_clear_minimum(aic) and _has_clear_minimum(bic))
        candidates = {}
        for i, j in product(range(4), repeat=2):
            if i != aic_index:
                candidates[format_option(i, j)] = CRITERION_MISCALCULATED.with_reason(
                    f"Model {i + 1} has AIC {aic[i]:.2f}, which is above {aic[aic_index]:.2f}."
                )
            elif j != bic_index:
                candidates[format_option(i, j)] = CRITERION_MISCALCULATED.with_reason(
                    f"Model {j + 1} has BIC {bic[j]:.2f}, which is above {bic[bic_index]:.2f}."
                )
        distractors = sample_distractors(draw, candidates)
    else:
        distractors = {
            format_option(bic_index, aic_index): AIC_AND_BIC_SWAPPED,
            format_option(aic_index, aic_index): BIC_PENALTY_TOO_LIGHT,
            format_option(bic_index, bic_index): AIC_PENALTY_TOO_HEAVY,
            format_option(np.argmax(aic), np.argmax(bic)): LARGER_CRITERION_TAKEN_AS_BETTER,
        }
        draw.require(aic_index != bic_index and len(distractors) == 4)
    solution_rows = [
        [
            str(i + 1),
            k,
            rf"${-2 * loglik:.2f} + 2 \times {k} = {aic[i]:.2f}$",
            rf"${-2 * loglik:.2f} + {k} \ln {row_count} = {bic[i]:.2f}$",
        ]
        for i, (k, loglik) in enumerate(zip(counts, logliks, strict=True))
    ]
    return Problem(
        prompt,
        [
            Choice(
                "Which model does each criterion choose?",
                format_option(aic_index, bic_index),
                distractors,
                [
                    "Count each model's parameters.",
                    rf"To $-2\ell$ add 2 for each parameter, or $\ln {row_count}$ for each.",
                ],
            )
        ],
        "All four fits are by ML to the same responses, so the criteria can compare them, nested or not. "
        r"With $k$ parameters, $\text{AIC} = -2\ell + 2k$ and $\text{BIC} = -2\ell + k \ln n$, where "
        rf"$n = {row_count}$."
        f"\n\nEvery model has an intercept, a slope and two variances. `{scenario.flag}` adds one coefficient, and `{scenario.factor}` adds {level_count - 1}."
        f"\n\n{format_table(['Model', '$k$', 'AIC', 'BIC'], solution_rows)}\n\n"
        f"The smallest value wins: model {aic_index + 1} by AIC, and model {bic_index + 1} by BIC. For each parameter BIC charges "
        rf"$\ln {row_count} = {math.log(row_count):.2f}$, where AIC charges 2, so it leans toward smaller models.",
        parameters={
            "logliks": logliks,
            "has_flag": [scenario.flag in extra for extra in extras],
            "has_factor": [scenario.factor in extra for extra in extras],
            "row_count": row_count,
            "level_count": level_count,
        },
    )


@register_exercise("12-aic-or-bic", "AIC and BIC choose", "B3", 3, topic="case-study judgement", section="12.7")
def build_aic_or_bic(draw: SeededRandom) -> Problem:
    study = SimulatedStudy(draw, factor=0.25, flag=0.7)
    scenario = study.scenario
    extras = draw.shuffle_items([[], [scenario.flag], [scenario.factor], [scenario.flag, scenario.factor]])
    fits = [study.fit(scenario.x, *extra, study.intercepts, method="ML") for extra in extras]
    for name in ("aic", "bic"):
        draw.require(
            _has_clear_minimum([getattr(fitted, name) + 2 * (fitted.loglik - round_loglik(fitted)) for fitted in fits])
        )
    rows = [[str(i), f"`{fitted.formula}`", f"{round_loglik(fitted):.2f}"] for i, fitted in enumerate(fits, 1)]
    prompt = (
        f"{study.describe_data(flag=True)} Take BIC's sample size to be the number of observations.\n\n"
        + format_table(["Model", "Formula", "ML log-likelihood"], rows)
    )
    logliks = [round_loglik(fitted) for fitted in fits]
    return _write_criteria_problem(
        draw, prompt, scenario, extras, logliks, study.level_count, study.n, crosses_errors=False
    )


@register_exercise(
    "12-criteria-choice",
    "AIC and BIC choose",
    "B3",
    3,
    topic="case-study judgement",
    section="12.7",
    replaces="12-aic-or-bic",
)
def build_criteria_choice(draw: SeededRandom) -> Problem:
    scenario, level_count, row_count = (
        draw.choose_item(SCENARIOS),
        draw.next_integer(3, 4),
        10 * draw.next_integer(9, 20),
    )
    extras = draw.shuffle_items([[], [scenario.flag], [scenario.factor], [scenario.flag, scenario.factor]])
    # AIC takes a term that gains more than 1 for each coefficient, and BIC one that gains more than about 2.5.
    gains = {
        scenario.flag: draw.next_integer(30, 340) / 100,
        scenario.factor: (level_count - 1) * draw.next_integer(30, 340) / 100,
    }
    baseline, overlap = draw_loglik(draw), draw.next_integer(-20, 20) / 100
    logliks = [
        round(baseline + sum(gains[term] for term in extra) + overlap * (len(extra) == 2), 2) for extra in extras
    ]
    rows = [
        [str(i + 1), f"`{scenario.y} ~ {' + '.join([scenario.x, *extra])}`", f"{logliks[i]:.2f}"]
        for i, extra in enumerate(extras)
    ]
    prompt = (
        f"Four models of {scenario.response_text} are fitted to the same {row_count} observations, each with `random = ~ 1 | {scenario.cluster}`. The covariate `{scenario.x}` is numeric, "
        f"`{scenario.flag}` is 0 or 1, and the factor `{scenario.factor}` has {level_count} levels. Take BIC's sample size to be the number of observations.\n\n"
        + format_table(["Model", "Fixed part", "ML log-likelihood"], rows)
    )
    return _write_criteria_problem(draw, prompt, scenario, extras, logliks, level_count, row_count, crosses_errors=True)


def _write_top_down_problem(
    draw: SeededRandom,
    prompt: str,
    scenario: Scenario,
    level_count: int,
    descriptions: dict[tuple[bool, bool], str],
    logliks: dict[tuple[bool, bool, str], float],
) -> Problem:
    """Return the choice of a final model. A key is (has the random intercept, has the factor), and then the method."""
    first, df = [logliks[each, True, "REML"] for each in (False, True)], level_count - 1
    first_p_value = compute_chi_square_tail(1, compute_statistic(first)) / 2
    random = first_p_value < 0.05
    second = [logliks[random, each, "ML"] for each in (False, True)]
    second_p_value = compute_chi_square_tail(df, compute_statistic(second))
    fixed = second_p_value < 0.05
    draw.require(all(abs(p_value - 0.05) > 0.005 for p_value in (first_p_value, second_p_value)))
    random_verdict = f"The first test {'keeps' if random else 'drops'} the random intercept."
    fixed_verdict = (
        f"The random part is right, but the second test {'keeps' if fixed else 'drops'} `{scenario.factor}`."
    )
    distractors = {
        description: RANDOM_PART_MISJUDGED.with_reason(random_verdict)
        if kept[0] != random
        else FIXED_PART_MISJUDGED.with_reason(fixed_verdict)
        for kept, description in descriptions.items()
        if kept != (random, fixed)
    }
    distractors["It cannot be found from these fits"] = USABLE_FITS_OVERLOOKED.with_reason(
        "The table has the REML pair for the first test and the ML pair for the second."
    )
    return Problem(
        prompt,
        [
            Choice(
                "Which is her final model?",
                descriptions[random, fixed],
                distractors,
                [
                    "Settle the random part first, with the full fixed part and REML.",
                    f"Then test `{scenario.factor}` by ML, with the random part that you chose.",
                ],
            )
        ],
        "Top-down settles the random part first, while the fixed part is still full. So test the random intercept by REML, with "
        f"`{scenario.factor}` in both models:\n\n{format_ratio(first)}\n\nThe null hypothesis sets a variance to zero, so the null distribution is "
        f"{format_distribution(1, True)}. Its 5% point is the 10% point on 1 df, 2.71. The random intercept {'stays' if random else 'goes'}.\n\n"
        f"Then test `{scenario.factor}`, {'with' if random else 'without'} the random intercept. The fixed parts now differ, so use ML:\n\n{format_ratio(second)}\n\n"
        f"The factor has ${level_count} - 1 = {df}$ coefficients, and the 5% point on {df} df is "
        f"{compute_chi_square_point(df, 0.05):.2f}. So `{scenario.factor}` {'stays' if fixed else 'goes'}. She would report the resulting model as fitted by REML.",
        parameters={
            "logliks": logliks,
            "factor": scenario.factor,
            "level_count": level_count,
        },
    )


@register_exercise("12-top-down", "Top-down to a final model", "B3", 3, topic="case-study judgement", section="12.8")
def build_top_down(draw: SeededRandom) -> Problem:
    study = SimulatedStudy(draw, intercept=0.4, factor=0.24)
    scenario = study.scenario
    models = {
        (random, fixed): [
            study.fit(
                scenario.x,
                *([scenario.factor] if fixed else []),
                *([study.intercepts] if random else []),
                method=method,
            )
            for method in ("REML", "ML")
        ]
        for random in (True, False)
        for fixed in (True, False)
    }
    descriptions = {kept: f"`{fits[0].formula}`" for kept, fits in models.items()}
    logliks = {(*kept, fitted.method): round_loglik(fitted) for kept, fits in models.items() for fitted in fits}
    prompt = (
        f"{study.describe_data()} The actuary works top-down from the first model, with likelihood ratio tests at the 5% level. "
        f"She keeps `{scenario.x}` in any case.\n\n{format_loglik_table(*models.values())}\n\n{format_chi_square_table(range(1, 5))}"
    )
    return _write_top_down_problem(draw, prompt, scenario, study.level_count, descriptions, logliks)


@register_exercise(
    "12-final-model",
    "Top-down to a final model",
    "B3",
    3,
    topic="case-study judgement",
    section="12.8",
    replaces="12-top-down",
)
def build_final_model(draw: SeededRandom) -> Problem:
    scenario, level_count, baseline = draw.choose_item(SCENARIOS), draw.next_integer(3, 4), draw_loglik(draw)
    # Each statistic is drawn as a multiple of its 5% point.
    random_gain, factor_gain = (
        compute_five_percent_point(*test) * draw.next_integer(45, 150) / 200
        for test in ((1, True), (level_count - 1, False))
    )
    descriptions, logliks, shift = {}, {}, draw.next_integer(40, 95) / 100
    for random, fixed in product((True, False), repeat=2):
        formula = f"{scenario.y} ~ {' + '.join([scenario.x, scenario.factor] if fixed else [scenario.x])}"
        descriptions[random, fixed] = (
            f"`lme({formula}, random = ~ 1 | {scenario.cluster})`" if random else f"`gls({formula})`"
        )
        ml = baseline + random * (random_gain - 0.25) + fixed * factor_gain + draw.next_integer(-9, 9) / 100
        logliks[random, fixed, "ML"] = round(ml, 2)
        logliks[random, fixed, "REML"] = round(ml + shift * (2 + fixed * (level_count - 1)) + 0.25 * random, 2)
    reml, ml_logliks = ([logliks[*kept, method] for kept in descriptions] for method in ("REML", "ML"))
    prompt = (
        f"An actuary models {scenario.response_text}. She works top-down from the first model, with likelihood ratio tests at the 5% level, and keeps `{scenario.x}` in any case. "
        f"The factor `{scenario.factor}` has {level_count} levels. The function `gls` fits a model with no random effects.\n\n"
        f"{format_method_table('Model', list(descriptions.values()), reml, ml_logliks)}\n\n{format_chi_square_table(range(1, 5))}"
    )
    return _write_top_down_problem(draw, prompt, scenario, level_count, descriptions, logliks)


@register_exercise(
    "12-test-from-criteria", "A test from AIC or BIC", "B3", 3, topic="likelihood ratio test", section="12.7"
)
def build_test_from_criteria(draw: SeededRandom) -> Problem:
    scenario, level_count, row_count = (
        draw.choose_item(SCENARIOS),
        draw.next_integer(3, 5),
        20 * draw.next_integer(6, 15),
    )
    x, factor, intercepts = scenario.x, scenario.factor, f"random = ~ 1 | {scenario.cluster}"
    additions = {
        "factor": (
            [x, factor],
            [intercepts],
            level_count - 1,
            f"a coefficient for each level of `{factor}` but the reference",
        ),
        "interaction": (
            [f"{x} * {factor}"],
            [intercepts],
            2 * (level_count - 1),
            f"an intercept shift and a slope shift for each level of `{factor}` but the reference",
        ),
        "slope": (
            [x],
            [f"random = ~ {x} | {scenario.cluster}"],
            2,
            "the random slope's variance and its covariance with the intercept",
        ),
        "variances": (
            [x],
            [intercepts, f"weights = varIdent(form = ~ 1 | {factor})"],
            level_count - 1,
            f"a variance ratio for each level of `{factor}` but the reference",
        ),
    }
    addition, criterion = draw.choose_item(additions), draw.choose_item(["AIC", "BIC"])
    terms, arguments, df, added_text = additions[addition]
    penalty, other_penalty = (2, math.log(row_count)) if criterion == "AIC" else (math.log(row_count), 2)
    first = round(-2 * draw_loglik(draw), 1)
    second = round(first + df * penalty - draw.next_integer(30, 300) / 10, 1)
    difference = round(first - second, 1)
    statistic = difference + df * penalty
    draw.require(abs(difference) > 1)
    calls = [
        format_lme_call("m1", scenario, [x], intercepts, 'method = "ML"'),
        format_lme_call("m2", scenario, terms, *arguments, 'method = "ML"'),
    ]
    mistakes = {
        PENALTY_IGNORED.with_reason(
            f"This is the difference in {criterion}, which still contains the penalties."
        ): difference,
        PENALTY_SIGN_REVERSED: difference - df * penalty,
        PARAMETERS_MISCOUNTED.with_reason(f"This allows for one extra parameter, where there are {df}."): difference
        + penalty,
        OTHER_CRITERION_PENALTY: difference + df * other_penalty,
    }
    mistakes = {mistake: value for mistake, value in mistakes.items() if value > 0}
    draw.require(mistakes)
    penalty_text = "2" if criterion == "AIC" else rf"\ln {row_count}"
    return Problem(
        f"An insurer fits two models of {scenario.response_text} to the same {row_count} observations. The covariate `{x}` is numeric, and the factor "
        f"`{factor}` has {level_count} levels.\n\n{format_code_block('\n'.join(calls))}\n\n"
        f"nlme reports {criterion} as {first:.1f} for `m1` and {second:.1f} for `m2`.",
        [
            Range(
                "Calculate the likelihood ratio statistic for `m1` against `m2`.",
                statistic,
                mistakes,
                [
                    "How many more parameters has `m2`?",
                    rf"Take each model's penalty off its {criterion}, to get back to $-2\ell$.",
                ],
                alternatives=list_rounded_results(lambda carry: difference + carry(df * carry(penalty))),
                single_option=True,
                remark=f"The larger model pays the larger penalty, so its gain in fit is more than its gain in {criterion}.",
                end_weight=100,
            )
        ],
        f"The log-likelihoods are not given, but they can be recovered. For $k$ parameters, {criterion} is "
        rf"$-2\ell + k \times {penalty_text}$. The statistic is the fall in $-2\ell$, so it is the fall in {criterion} plus the extra penalty that `m2` pays. "
        f"Parameters that the models share cancel.\n\n`m2` adds {added_text}, which makes {df} parameters. So\n\n"
        rf"$$T = ({first:.1f} - {second:.1f}) + {df} \times {penalty_text} = {statistic:.2f}.$$"
        f"\n\nIts null distribution is {format_distribution(df, addition == 'slope')}. "
        f"{criterion} prefers the larger model only when $T$ exceeds the extra penalty, so here it prefers `{'m2' if difference > 0 else 'm1'}`.",
        parameters={
            "first": first,
            "second": second,
            "criterion": criterion,
            "addition": addition,
            "level_count": level_count,
            "row_count": row_count,
        },
    )
