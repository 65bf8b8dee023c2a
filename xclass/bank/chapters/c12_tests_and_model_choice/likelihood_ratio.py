"""Setting up a likelihood ratio test: nesting, method, statistic and null distribution."""

from xclass.bank.chapters.c12_tests_and_model_choice.mistakes import (
    ANY_SMALLER_MODEL_TAKEN_AS_NESTED,
    DF_PER_LEVEL,
    DIFFERENT_RESPONSES_COMPARED,
    FACTOR_TWO_TWICE,
    ML_AND_REML_SWAPPED,
    NESTED_FACTORS_AS_NESTED_MODELS,
    NESTING_OF_MODELS_REVERSED,
    SLOPE_COVARIANCE_OMITTED,
    TWO_THINGS_CHANGED_AT_ONCE,
)
from xclass.bank.chapters.c12_tests_and_model_choice.printed_tests import (
    compare_rounded,
    format_loglik_table,
    format_statistic,
    round_loglik,
)
from xclass.bank.chapters.c12_tests_and_model_choice.scenarios import SCENARIOS, SimulatedStudy
from xclass.bank.common.likelihood_ratio_mistakes import (
    FACTOR_AS_ONE_DF,
    FACTOR_TWO_OMITTED,
    MIXTURE_OMITTED,
    ML_FOR_COVARIANCE,
    NEEDLESS_MIXTURE,
    REML_ACROSS_FIXED,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching
from xclass.questions.number import Number


@register_exercise(
    "12-statistic", "The likelihood ratio statistic", "B3", 1, topic="likelihood ratio test", section="12.1"
)
def build_statistic(draw: SeededRandom) -> Problem:
    study, doubled = SimulatedStudy(draw, factor=0.3), draw.choose_item([False, True])
    scenario = study.scenario
    test = compare_rounded(
        *(study.fit(scenario.x, *extra, study.intercepts, method="ML") for extra in ([], [scenario.factor]))
    )
    draw.require(test.statistic > 1)
    return Problem(
        f"{study.describe_data()}\n\n{format_loglik_table([test.smaller], [test.larger], doubled=doubled)}",
        [
            Number(
                f"What is the likelihood ratio statistic for `{scenario.factor}`?",
                test.statistic,
                {FACTOR_TWO_TWICE: 2 * test.statistic} if doubled else {FACTOR_TWO_OMITTED: test.statistic / 2},
                ["Read the heading of the last column.", "You want twice the gain in log-likelihood."],
            ),
            Number(
                "How many degrees of freedom does the test have?",
                test.df,
                {FACTOR_AS_ONE_DF: 1, DF_PER_LEVEL: study.level_count},
                ["How many more parameters has the larger model?", "Each level but the reference has a coefficient."],
                exact=True,
            ),
        ],
        f"The two models differ only in `{scenario.factor}`, so the null hypothesis is that all of its coefficients are zero. "
        "The statistic is twice the gain in log-likelihood. "
        + (
            "The heading shows that the figures are already multiplied by $-2$, so we only subtract:"
            if doubled
            else "The table gives the log-likelihoods themselves, so we subtract and double:"
        )
        + f"\n\n{format_statistic(test, doubled)}\n\nThe degrees of freedom count the parameters that the larger model adds. "
        f"One level of the factor is the reference, and each other level has a coefficient, which makes ${study.level_count} - 1 = {test.df}$. "
        rf"If the factor had no effect, $T$ would behave like a $\chi^2_{test.df}$, whose mean is {test.df}.",
        parameters={
            "logliks": [round_loglik(test.smaller), round_loglik(test.larger)],
            "level_count": study.level_count,
        },
    )


@register_exercise("12-nested-models", "Which model is nested?", "B3", 1, section="12.2")
def build_nested_models(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    kept, other = draw.shuffle_items([scenario.factor, scenario.flag])
    intercepts, slopes = f"(1 | {scenario.cluster})", f"({scenario.x} | {scenario.cluster})"

    def format_model(*terms: str) -> str:
        return f"`{scenario.y} ~ {' + '.join(terms)}`"

    correct, zeroed_parameters = draw.choose_item(
        [
            (format_model(scenario.x, slopes), f"the effect of `{kept}`"),
            (format_model(scenario.x, kept, intercepts), "the slope's variance and covariance"),
            (format_model(scenario.x, intercepts), f"the effect of `{kept}`, and the slope's variance and covariance,"),
        ]
    )
    return Problem(
        f"An insurer models {scenario.response_text} as {format_model(scenario.x, kept, slopes)}. Each {scenario.cluster} belongs to one region.",
        [
            Choice(
                "Which of these models is nested in that one?",
                correct,
                {
                    format_model(scenario.x, other, intercepts): ANY_SMALLER_MODEL_TAKEN_AS_NESTED,
                    format_model(scenario.x, f"(1 | region/{scenario.cluster})"): NESTED_FACTORS_AS_NESTED_MODELS,
                    format_model(scenario.x, kept, other, slopes): NESTING_OF_MODELS_REVERSED,
                    f"`log({scenario.y}) ~ {scenario.x} + {intercepts}`": DIFFERENT_RESPONSES_COMPARED,
                },
                ["Start from the given model, and set some parameters to zero.", "You cannot gain a term that way."],
            )
        ],
        f"Setting {zeroed_parameters} to zero gives {correct}. Each of the others has something that the given model lacks: "
        f"`{other}`, a variance between regions, or a different response.",
        parameters={"kept": kept, "other": other},
    )


@register_exercise("12-which-law", "Four null distributions", "B3", 2, topic="likelihood ratio test", section="12.4")
def build_which_law(draw: SeededRandom) -> Problem:
    scenario, level_count, group_count = draw.choose_item(SCENARIOS), draw.next_integer(3, 5), draw.next_integer(2, 4)

    def format_chi_square(df: int) -> str:
        return rf"$\chi^2_{df}$"

    def format_mixture(df: int) -> str:
        return rf"Half $\chi^2_{df - 1}$, half $\chi^2_{df}$"

    intercept = f"Dropping the only random effect, an intercept for each {scenario.cluster}"
    slope = f"Dropping the random slope on `{scenario.x}` from an unstructured $2 \\times 2$ matrix $D$"
    factor = f"Dropping the fixed factor `{scenario.factor}`, which has {level_count} levels"
    equal = f"Replacing separate residual variances for {group_count} regions by a single one"
    return Problem(
        f"An insurer runs four likelihood ratio tests on models of {scenario.response_text}.",
        [
            Matching(
                "Match each test to its large-sample null law. A law may be used more than once.",
                {
                    intercept: format_mixture(1),
                    slope: format_mixture(2),
                    factor: format_chi_square(level_count - 1),
                    equal: format_chi_square(group_count - 1),
                },
                {
                    MIXTURE_OMITTED: {intercept: format_chi_square(1)},
                    SLOPE_COVARIANCE_OMITTED: {slope: format_mixture(1)},
                    FACTOR_AS_ONE_DF: {factor: format_chi_square(1)},
                    NEEDLESS_MIXTURE: {equal: format_mixture(group_count - 1)},
                },
                ["Count the parameters that each test removes.", "Then ask whether it sets a variance to zero."],
                spare=[format_chi_square(2)],
            )
        ],
        "The intercept test removes one variance, and the slope test removes a variance and a covariance. Both set a "
        f"variance to zero, so both use mixtures.\n\nThe factor test has ${level_count} - 1 = {level_count - 1}$ df, and the test of "
        f"equal variances has ${group_count} - 1 = {group_count - 1}$. Neither sets a variance to zero, so both use a plain chi-square.",
        parameters={"level_count": level_count, "group_count": group_count},
    )


@register_exercise("12-which-fits", "Which fits do you need?", "B3", 3, topic="ML or REML", section="12.2")
def build_which_fits(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    term, intercepts = draw.choose_item([scenario.factor, scenario.flag]), f"(1 | {scenario.cluster})"
    tested, richer = draw.choose_item(
        [
            ("the random slope", f"({scenario.x} | {scenario.cluster})"),
            ("the year effect", f"{intercepts} + (1 | year)"),
        ]
    )
    models = [
        f"{scenario.x} + {intercepts}",
        f"{scenario.x} + {term} + {intercepts}",
        f"{scenario.x} + {term} + {richer}",
    ]
    fits = draw.shuffle_items((model, method) for model in range(3) for method in ("ML", "REML"))

    def format_pair(method: str, *model_indexes: int) -> str:
        return " and ".join(map(str, sorted(fits.index((model, method)) + 1 for model in model_indexes)))

    def format_option(fixed: str, random: str, smaller: int = 1) -> str:
        return f"Fits {format_pair(fixed, 0, 1)} for `{term}`; fits {format_pair(random, smaller, 2)} for {tested}"

    rows = [[str(i), f"`{scenario.y} ~ {models[model]}`", method] for i, (model, method) in enumerate(fits, 1)]
    return Problem(
        f"An actuary has six fits of {scenario.response_text}, all to the same data. She wants one likelihood ratio test of `{term}` and "
        f"one of {tested}, and she uses REML wherever it gives a valid test.\n\n"
        + format_table(["Fit", "Model", "Method"], rows),
        [
            Choice(
                "Which fits should she compare?",
                format_option("ML", "REML"),
                {
                    format_option("REML", "REML"): REML_ACROSS_FIXED,
                    format_option("ML", "ML"): ML_FOR_COVARIANCE,
                    format_option("REML", "ML"): ML_AND_REML_SWAPPED,
                    format_option("ML", "REML", 0): TWO_THINGS_CHANGED_AT_ONCE,
                },
                ["For each test, find two models that differ in that term alone.", "Do their fixed parts differ?"],
            )
        ],
        f"Testing `{term}` changes the fixed part, so it needs the ML fits {format_pair('ML', 0, 1)}. Testing {tested} leaves "
        f"the fixed part alone, so she uses the REML fits {format_pair('REML', 1, 2)}, which both contain `{term}`.",
        parameters={"fits": fits, "term": term},
    )
