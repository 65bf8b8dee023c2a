"""P-values and decisions of likelihood ratio tests."""

from xclass.bank.chapters.c12_tests_and_model_choice.mistakes import (
    DF_PER_LEVEL,
    FACTOR_TWO_TWICE,
    HALF_OF_MIXTURE_LEFT_OUT,
    SLOPE_COVARIANCE_OMITTED,
)
from xclass.bank.chapters.c12_tests_and_model_choice.printed_tests import (
    PValueRange,
    compare_rounded,
    compute_chi_square_tail,
    compute_statistic,
    describe_decision,
    describe_table_position,
    draw_logliks,
    draw_reml_logliks,
    format_chi_square_table,
    format_loglik_table,
    format_method_table,
    format_ratio,
    format_statistic,
    list_logliks,
    round_loglik,
)
from xclass.bank.chapters.c12_tests_and_model_choice.scenarios import (
    SCENARIOS,
    Scenario,
    SimulatedStudy,
    format_lme_call,
)
from xclass.bank.common.likelihood_ratio_mistakes import (
    FACTOR_AS_ONE_DF,
    FACTOR_TWO_OMITTED,
    MIXTURE_OMITTED,
    NEEDLESS_MIXTURE,
    REML_ACROSS_FIXED,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block, format_number, format_table
from xclass.formula.structures import VarIdent
from xclass.questions.choice import Choice
from xclass.questions.number import Number


def _write_mixture_problem(scenario: Scenario, intercept_statistic: float, slope_statistic: float) -> Problem:
    statistics = intercept_statistic, slope_statistic
    intercept_tails, slope_tails = (
        {df: float(f"{compute_chi_square_tail(df, statistic):.4g}") for df in (1, 2, 3)} for statistic in statistics
    )
    keys = [intercept_tails[1] / 2, (slope_tails[1] + slope_tails[2]) / 2]
    rows = [
        [f"{statistic:.2f}", *tails.values()]
        for statistic, tails in zip(statistics, (intercept_tails, slope_tails), strict=True)
    ]
    return Problem(
        f"An insurer models {scenario.response_text}. Adding a random intercept for each {scenario.cluster} gives a likelihood ratio statistic of "
        f"{intercept_statistic:.2f}. Then adding a random slope on `{scenario.x}`, correlated with the intercept, gives "
        f"{slope_statistic:.2f}. The table has the chance that a chi-square exceeds each value.\n\n"
        + format_table(["Value", "1 df", "2 df", "3 df"], rows),
        [
            Number(
                "What is the p-value for the random intercept?",
                keys[0],
                {MIXTURE_OMITTED: intercept_tails[1]},
                ["The null hypothesis sets a variance to zero.", r"A $\chi^2_0$ never exceeds a positive value."],
                alternatives=list_rounded_results(lambda carry: carry(intercept_tails[1]) / 2),
            ),
            Number(
                "What is the p-value for the random slope?",
                keys[1],
                {
                    MIXTURE_OMITTED: slope_tails[2],
                    SLOPE_COVARIANCE_OMITTED: slope_tails[1] / 2,
                    HALF_OF_MIXTURE_LEFT_OUT: slope_tails[2] / 2,
                },
                ["How many parameters does the slope bring?", "Average two neighboring entries of the table."],
                alternatives=list_rounded_results(
                    lambda carry: carry(carry(slope_tails[1]) + carry(slope_tails[2])) / 2
                ),
            ),
        ],
        "Each null hypothesis sets a variance to zero, the boundary of its range. So each null distribution is an equal mixture "
        "of two chi-squares, and each p-value is the average of two tails.\n\n"
        r"The random intercept adds one parameter, so the mixture is of $\chi^2_0$ and $\chi^2_1$. A $\chi^2_0$ is always zero, and has no tail:"
        "\n\n"
        rf"$$p = \frac{{0 + {format_number(intercept_tails[1])}}}{{2}} = {format_number(keys[0])}.$$"
        "\n\nThe random slope adds two parameters, its variance and its covariance with the intercept. "
        rf"So the mixture is of $\chi^2_1$ and $\chi^2_2$, read from the row for {slope_statistic:.2f}:"
        "\n\n"
        rf"$$p = \frac{{{format_number(slope_tails[1])} + {format_number(slope_tails[2])}}}{{2}} = {format_number(keys[1])}.$$"
        f"\n\nAt the 5% level the intercept is {'' if keys[0] < 0.05 else 'not '}significant, and the slope is "
        f"{'' if keys[1] < 0.05 else 'not '}significant. The column for 3 df is not needed.",
        parameters={"intercept_statistic": intercept_statistic, "slope_statistic": slope_statistic},
    )


@register_exercise("12-mixture-p-value", "Two p-values", "B3", 2, topic="likelihood ratio test", section="12.4")
def build_mixture_p_value(draw: SeededRandom) -> Problem:
    study = SimulatedStudy(draw, intercept=0.5, slope=0.35)
    scenario = study.scenario
    no_random_effects, intercepts = study.fit(scenario.x), study.fit(scenario.x, study.intercepts)
    first = compare_rounded(no_random_effects, intercepts)
    draw.require(1 < first.statistic < 12)
    second = compare_rounded(intercepts, study.fit(scenario.x, study.slopes))
    draw.require(1 < second.statistic < 12 and first.statistic != second.statistic)
    return _write_mixture_problem(scenario, first.statistic, second.statistic)


@register_exercise(
    "12-two-p-values",
    "Two p-values",
    "B3",
    2,
    topic="likelihood ratio test",
    section="12.4",
    replaces="12-mixture-p-value",
)
def build_two_p_values(draw: SeededRandom) -> Problem:
    first, second = draw.sample_items(range(150, 1000, 2), 2)
    return _write_mixture_problem(draw.choose_item(SCENARIOS), first / 100, second / 100)


def _write_factor_test(
    prompt: str,
    scenario: Scenario,
    level_count: int,
    logliks: list[float],
    reml_logliks: list[float],
    any_mistake: bool = False,
) -> Problem:
    statistic, df = compute_statistic(logliks), level_count - 1
    p_value = compute_chi_square_tail(df, statistic)
    return Problem(
        prompt,
        [
            PValueRange(
                f"Determine the p-value of the likelihood ratio test of `{scenario.factor}`.",
                p_value,
                {
                    REML_ACROSS_FIXED: compute_chi_square_tail(df, max(compute_statistic(reml_logliks), 0)),
                    FACTOR_AS_ONE_DF: compute_chi_square_tail(1, statistic),
                    FACTOR_TWO_OMITTED: compute_chi_square_tail(df, statistic / 2),
                    DF_PER_LEVEL: compute_chi_square_tail(level_count, statistic),
                },
                ["Only one of the two columns can be used.", "Double the gain, and count the coefficients added."],
                "A larger statistic has a smaller p-value. Find the two entries on either side of it, in the row for its df.",
                any_mistake,
            )
        ],
        f"The test is of $H_0$: all coefficients of `{scenario.factor}` are zero, against $H_A$: at least one is not. The two models "
        "have different fixed parts, so their REML log-likelihoods describe different contrasts of the data and cannot be compared. "
        f"Use the ML column:\n\n{format_ratio(logliks)}\n\nA factor with {level_count} levels has ${level_count} - 1 = {df}$ "
        rf"coefficients. No variance is set to zero, so the null distribution is a plain $\chi^2_{df}$. "
        f"{describe_table_position(statistic, df)}\n\n"
        + describe_decision(
            p_value,
            f"the mean depends on `{scenario.factor}`, after allowing for `{scenario.x}`",
            f"sampling variation could explain the differences between the levels of `{scenario.factor}`",
        ),
        parameters={
            "logliks": logliks,
            "reml_logliks": reml_logliks,
            "level_count": level_count,
        },
    )


@register_exercise("12-factor-test", "Testing a fixed factor", "B3", 3, topic="likelihood ratio test", section="12.1")
def build_factor_test(draw: SeededRandom) -> Problem:
    study = SimulatedStudy(draw, factor=0.27)
    scenario = study.scenario
    models = [(scenario.x, study.intercepts), (scenario.x, scenario.factor, study.intercepts)]
    test = compare_rounded(*(study.fit(*terms, method="ML") for terms in models))
    draw.require(0.005 < test.p_value < 0.2)
    reml = [study.fit(*terms) for terms in models]
    return _write_factor_test(
        f"{study.describe_data()}\n\n{format_loglik_table([reml[0], test.smaller], [reml[1], test.larger])}\n\n{format_chi_square_table(range(1, 5))}",
        scenario,
        study.level_count,
        list_logliks(test),
        [round_loglik(fitted) for fitted in reml],
    )


@register_exercise(
    "12-fixed-factor-test",
    "Testing a fixed factor",
    "B3",
    3,
    topic="likelihood ratio test",
    section="12.1",
    replaces="12-factor-test",
)
def build_fixed_factor_test(draw: SeededRandom) -> Problem:
    scenario, level_count = draw.choose_item(SCENARIOS), draw.next_integer(3, 5)
    logliks = draw_logliks(draw, level_count - 1)
    reml_logliks = draw_reml_logliks(draw, logliks, [2, 1 + level_count])
    fixed_parts = [f"`{scenario.y} ~ {scenario.x}`", f"`{scenario.y} ~ {scenario.x} + {scenario.factor}`"]
    prompt = (
        f"An insurer models {scenario.response_text} with `random = ~ 1 | {scenario.cluster}`. The covariate `{scenario.x}` is numeric, and the factor `{scenario.factor}` has {level_count} levels.\n\n"
        f"{format_method_table('Fixed part', fixed_parts, reml_logliks, logliks)}\n\n{format_chi_square_table(range(1, 6))}"
    )
    return _write_factor_test(prompt, scenario, level_count, logliks, reml_logliks, any_mistake=True)


def _write_intercept_test(
    prompt: str, scenario: Scenario, logliks: list[float], doubled: bool, any_mistake: bool = False
) -> Problem:
    statistic = compute_statistic(logliks)
    p_value = compute_chi_square_tail(1, statistic) / 2
    factor_two_mistake = {
        FACTOR_TWO_TWICE if doubled else FACTOR_TWO_OMITTED: compute_chi_square_tail(
            1, statistic * (2 if doubled else 0.5)
        )
        / 2
    }
    return Problem(
        prompt,
        [
            PValueRange(
                f"Determine the p-value of the likelihood ratio test that the variance between {scenario.clusters} is zero.",
                p_value,
                {MIXTURE_OMITTED: compute_chi_square_tail(1, statistic), **factor_two_mistake},
                ["Find the statistic, minding the column's heading.", "Zero is the edge of a variance's range."],
                "The models differ by one parameter, so start from the table's row for 1 df. Then ask whether that tail needs adjusting.",
                any_mistake,
            )
        ],
        rf"The test is of $H_0: \sigma^2_\text{{{scenario.cluster}}} = 0$ against $H_A: \sigma^2_\text{{{scenario.cluster}}} > 0$. "
        "The fixed parts are the same, so the REML fits can be compared. "
        + (r"The table already gives $-2\ell$, so only subtract:" if doubled else "Double the gain in log-likelihood:")
        + f"\n\n{format_ratio(logliks, doubled)}\n\nZero is the boundary of a variance's range. Under $H_0$ the estimate is zero about "
        r"half the time, so the null distribution is half $\chi^2_0$ and half $\chi^2_1$, and $p = \tfrac12 P(\chi^2_1 > T)$. "
        f"{describe_table_position(statistic, 1, halved=True)} Halving gives the range of the p-value.\n\n"
        + describe_decision(
            p_value,
            f"the {scenario.clusters} differ, and the random intercept stays",
            f"these data do not show that the {scenario.clusters} differ",
        ),
        parameters={"logliks": logliks},
    )


@register_exercise(
    "12-intercept-test", "Testing a random intercept", "B3", 3, topic="likelihood ratio test", section="12.3"
)
def build_intercept_test(draw: SeededRandom) -> Problem:
    study, doubled = SimulatedStudy(draw, intercept=0.42), draw.choose_item([False, True])
    scenario = study.scenario
    test = compare_rounded(study.fit(scenario.x), study.fit(scenario.x, study.intercepts))
    return _write_intercept_test(
        f"{study.describe_data(factor=False)}\n\n{format_loglik_table([test.smaller], [test.larger], doubled=doubled)}\n\n"
        + format_chi_square_table([1, 2]),
        scenario,
        list_logliks(test),
        doubled,
    )


@register_exercise(
    "12-random-intercept-test",
    "Testing a random intercept",
    "B3",
    3,
    topic="likelihood ratio test",
    section="12.3",
    replaces="12-intercept-test",
)
def build_random_intercept_test(draw: SeededRandom) -> Problem:
    scenario, doubled, has_regions = (
        draw.choose_item(SCENARIOS),
        draw.choose_item([False, True]),
        draw.choose_item([False, True]),
    )
    logliks, fixed = draw_logliks(draw, 1, halved=True), f"{scenario.y} ~ {scenario.x}"
    calls = (
        [f"lme({fixed}, random = ~ 1 | region)", f"lme({fixed}, random = ~ 1 | region/{scenario.cluster})"]
        if has_regions
        else [f"gls({fixed})", f"lme({fixed}, random = ~ 1 | {scenario.cluster})"]
    )
    rows = [
        [f"`{call}`", f"{loglik * (-2 if doubled else 1):.2f}"] for call, loglik in zip(calls, logliks, strict=True)
    ]
    prompt = (
        f"An insurer fits two models of {scenario.response_text}. "
        + (
            f"Each region has several {scenario.clusters}."
            if has_regions
            else "The function `gls` fits a model with no random effects."
        )
        + f"\n\n{format_table(['Model', f'{"−2 × " if doubled else ""}REML log-likelihood'], rows)}\n\n{format_chi_square_table([1, 2])}"
    )
    return _write_intercept_test(prompt, scenario, logliks, doubled, any_mistake=True)


@register_exercise("12-slope-test", "Testing a random slope", "B3", 3, topic="likelihood ratio test", section="12.4")
def build_slope_test(draw: SeededRandom) -> Problem:
    study = SimulatedStudy(draw, slope=0.42)
    scenario = study.scenario
    test = compare_rounded(study.fit(scenario.x, study.intercepts), study.fit(scenario.x, study.slopes))
    statistic = test.statistic
    draw.require(
        statistic > 2
        and all(abs(value - point) > 0.1 for value in (statistic, statistic / 2) for point in (2.71, 5.14, 5.99))
    )

    def format_option(value: float, point: float) -> str:
        return f"Compare {value:.2f} with {point}, and {'keep' if value > point else 'drop'} the random slope"

    distractors = {
        format_option(statistic, 5.99): MIXTURE_OMITTED,
        format_option(statistic, 2.71): SLOPE_COVARIANCE_OMITTED,
    }
    distractors |= {
        format_option(statistic / 2, point): FACTOR_TWO_OMITTED for point in draw.sample_items([2.71, 5.14, 5.99], 2)
    }
    distributions = [
        r"$\chi^2_1$",
        r"$\chi^2_2$",
        r"Half $\chi^2_0$, half $\chi^2_1$",
        r"Half $\chi^2_1$, half $\chi^2_2$",
    ]
    return Problem(
        f"{study.describe_data(factor=False)} In the second model, the random intercept and slope are correlated.\n\n"
        f"{format_loglik_table([test.smaller], [test.larger])}\n\n"
        + format_table(["Law", *distributions], [["5% point", 3.84, 5.99, 2.71, 5.14]]),
        [
            Choice(
                "Which is the likelihood ratio test of the random slope, at the 5% level?",
                format_option(statistic, 5.14),
                distractors,
                ["Write out $D$ for each model, and count what is lost.", "Is one of those parameters a variance?"],
            )
        ],
        f"The statistic is {format_statistic(test)} The smaller model lacks the slope's variance, which is on the boundary at "
        f"zero, and its covariance with the intercept. So the null distribution is {test.law}, whose 5% point is 5.14. "
        f"The slope is {'kept' if test.p_value < 0.05 else 'dropped'}.",
        parameters={"logliks": [round_loglik(test.smaller), round_loglik(test.larger)]},
    )


def _write_variance_test(
    prompt: str, scenario: Scenario, level_count: int, logliks: list[float], any_mistake: bool = False
) -> Problem:
    statistic, df = compute_statistic(logliks), level_count - 1
    p_value = compute_chi_square_tail(df, statistic)
    return Problem(
        prompt,
        [
            PValueRange(
                "Determine the p-value of the likelihood ratio test that the residual variances are equal.",
                p_value,
                {
                    NEEDLESS_MIXTURE: p_value / 2,
                    FACTOR_AS_ONE_DF: compute_chi_square_tail(1, statistic),
                    FACTOR_TWO_OMITTED: compute_chi_square_tail(df, statistic / 2),
                    DF_PER_LEVEL: compute_chi_square_tail(level_count, statistic),
                },
                ["How many more variances has the second fit?", "Does the null hypothesis make any of them zero?"],
                "Count the residual variances in each fit. The difference tells you which row of the table to read.",
                any_mistake,
            )
        ],
        f"The test is of $H_0$: the {level_count} residual variances are equal (homoscedasticity), against $H_A$: at least two differ "
        "(heteroscedasticity). Only the covariance parameters change, so the REML fits can be compared:"
        f"\n\n{format_ratio(logliks)}\n\nOne variance becomes {level_count}, which adds ${level_count} - 1 = {df}$ parameters. "
        "The null hypothesis makes variances equal, and makes none of them zero. Any one could be larger or smaller than another, so there is no "
        rf"boundary, and the null distribution is a plain $\chi^2_{df}$. {describe_table_position(statistic, df)}"
        "\n\n"
        + describe_decision(
            p_value,
            f"keep a residual variance for each level of `{scenario.factor}`",
            "one residual variance is enough",
        ),
        parameters={
            "logliks": logliks,
            "level_count": level_count,
        },
    )


@register_exercise(
    "12-equal-variances", "Testing equal variances", "B3", 3, topic="likelihood ratio test", section="12.4"
)
def build_equal_variances(draw: SeededRandom) -> Problem:
    study = SimulatedStudy(draw, log_sd_ratio=0.21)
    scenario = study.scenario
    terms = (scenario.x, study.intercepts)
    test = compare_rounded(study.fit(*terms), study.fit(*terms, variance=VarIdent(scenario.factor)))
    rows = [
        ["The same for all", f"{round_loglik(test.smaller):.2f}"],
        [f"One for each `{scenario.factor}`", f"{round_loglik(test.larger):.2f}"],
    ]
    return _write_variance_test(
        f"{study.describe_data()} The model `{test.smaller.formula}` is fitted twice.\n\n"
        f"{format_table(['Residual variance', 'REML log-likelihood'], rows)}\n\n{format_chi_square_table(range(1, 5))}",
        scenario,
        study.level_count,
        list_logliks(test),
    )


@register_exercise(
    "12-heteroscedasticity-test",
    "Testing equal variances",
    "B3",
    3,
    topic="likelihood ratio test",
    section="12.4",
    replaces="12-equal-variances",
)
def build_heteroscedasticity_test(draw: SeededRandom) -> Problem:
    scenario, level_count = draw.choose_item(SCENARIOS), draw.next_integer(3, 5)
    logliks, random = draw_logliks(draw, level_count - 1), f"random = ~ 1 | {scenario.cluster}"
    calls = [
        format_lme_call("m1", scenario, [scenario.x], random),
        format_lme_call("m2", scenario, [scenario.x], random, f"weights = varIdent(form = ~ 1 | {scenario.factor})"),
    ]
    prompt = (
        f"An insurer fits two models of {scenario.response_text}. The factor `{scenario.factor}` has {level_count} levels.\n\n{format_code_block('\n'.join(calls))}\n\n"
        f"The REML log-likelihood is ${logliks[0]:.2f}$ for `m1` and ${logliks[1]:.2f}$ for `m2`.\n\n{format_chi_square_table(range(1, 6))}"
    )
    return _write_variance_test(prompt, scenario, level_count, logliks, any_mistake=True)
