"""Hypotheses about fixed effects: in symbols, as a matrix L, and as a restriction by equality."""

import math
from itertools import combinations, pairwise

from xclass.bank.chapters.c12_tests_and_model_choice.mistakes import (
    COVARIANCE_ADDED,
    COVARIANCE_COUNTED_ONCE,
    COVARIANCE_IGNORED,
    DF_PER_MERGED_LEVEL,
    INTERACTION_NOT_COUNTED,
    SUM_FOR_DIFFERENCE,
    WRONG_COEFFICIENTS_TESTED,
    WRONG_CONNECTIVE,
    WRONG_LEVELS_EQUATED,
)
from xclass.bank.chapters.c12_tests_and_model_choice.printed_tests import (
    PValueRange,
    compute_chi_square_tail,
    compute_statistic,
    describe_decision,
    describe_table_position,
    draw_logliks,
    draw_reml_logliks,
    format_chi_square_table,
    format_method_table,
    format_ratio,
)
from xclass.bank.chapters.c12_tests_and_model_choice.scenarios import SCENARIOS, SimulatedStudy
from xclass.bank.common.crossed_options import sample_distractors
from xclass.bank.common.likelihood_ratio_mistakes import FACTOR_TWO_OMITTED, REML_ACROSS_FIXED
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block, format_matrix, format_table, join_words
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
lazy from xclass.fitting.printouts import r_format

type Equation = tuple[str, str]  # the LaTeX of its two sides


@register_exercise("12-write-hypotheses", "Write the hypotheses", "B3", 3, topic="other tests", section="12.1")
def build_write_hypotheses(draw: SeededRandom) -> Problem:
    scenario, reference = draw.choose_item(SCENARIOS), draw.choose_item("ABC")
    first, second = (level for level in "ABC" if level != reference)
    terms = [*draw.choose_item([["x", first, second], [first, second, "x"]]), f"{first}x", f"{second}x"]
    beta = {term: rf"\beta_{index}" for index, term in enumerate(terms, 1)}
    restrictions: dict[str, list[Equation]] = {
        f"the slope on `{scenario.x}` is the same at all three levels": [
            (beta[f"{level}x"], "0") for level in (first, second)
        ],
        f"all three levels have the same mean when `{scenario.x}` is zero": [
            (beta[level], "0") for level in (first, second)
        ],
        f"levels {first} and {second} have the same mean line": [
            (beta[first], beta[second]),
            (beta[f"{first}x"], beta[f"{second}x"]),
        ],
    } | {
        f"levels {join_words(sorted([reference, level]))} have the same mean line": [
            (beta[level], "0"),
            (beta[f"{level}x"], "0"),
        ]
        for level in (first, second)
    }
    asked, *others = draw.sample_items(restrictions, 3)

    def format_option(meaning: str, null_word: str = "and", alternative_word: str = "or") -> str:
        null, alternative = (
            f" {word} ".join(f"${left} {relation} {right}$" for left, right in restrictions[meaning])
            for word, relation in ((null_word, "="), (alternative_word, r"\ne"))
        )
        return f"$H_0$: {null}; $H_A$: {alternative}"

    wrong_words, flaw = draw.choose_item(
        [
            (("and", "and"), "Its alternative needs both restrictions to fail, but one failure is enough."),
            (("or", "and"), "Its null hypothesis needs only one restriction to hold, but both are required."),
        ]
    )
    distractors = {format_option(asked, *wrong_words): WRONG_CONNECTIVE.with_reason(flaw)}
    for meaning in others:
        reason = f"Together, these restrictions say that {meaning}."
        distractors[format_option(meaning)] = WRONG_COEFFICIENTS_TESTED.with_reason(reason)
        distractors[format_option(meaning, *wrong_words)] = WRONG_CONNECTIVE.with_reason(
            f"{flaw} They are also the wrong restrictions."
        )
    fixed_part = " + ".join(f"{beta[term]} {' '.join(f'{symbol}_{{ij}}' for symbol in term)}" for term in terms)
    lines = [[reference, r"$\beta_0$", f"${beta['x']}$"]]
    lines += [
        [level, rf"$\beta_0 + {beta[level]}$", f"${beta['x']} + {beta[f'{level}x']}$"] for level in (first, second)
    ]
    return Problem(
        f"An insurer models {scenario.response_text}, for observation $i$ of {scenario.cluster} $j$, as\n\n"
        rf"$$Y_{{ij}} = \beta_0 + {fixed_part} + u_j + \varepsilon_{{ij}}.$$"
        f"\n\nHere $x$ is `{scenario.x}`. The factor `{scenario.factor}` has levels A, B and C, and ${first}$ and ${second}$ are the indicators of "
        f"levels {first} and {second}. The actuary's null hypothesis is that {asked}.",
        [
            Choice(
                "Which are her null and alternative hypotheses?",
                format_option(asked),
                sample_distractors(draw, distractors),
                [
                    "Write the intercept and the slope of each level's line.",
                    "The alternative covers every way in which the null hypothesis could be false.",
                ],
            )
        ],
        f"Translate the words by writing each level's mean line. Level {reference} has no indicator, so it is the reference.\n\n"
        f"{format_table(['Level', 'Intercept', 'Slope'], sorted(lines))}\n\nTo say that {asked} takes two restrictions, "
        f'{join_words(f"${left} = {right}$" for left, right in restrictions[asked])}. Both have to hold, so $H_0$ joins them with "and". '
        'It is false as soon as either one fails, so $H_A$ joins their opposites with "or". The test has 2 degrees of freedom, one for each restriction.',
        parameters={"terms": terms, "asked": asked},
    )


@register_exercise("12-l-matrix", "Choose L", "B3", 3, topic="other tests", section="12.6")
def build_l_matrix(draw: SeededRandom) -> Problem:
    scenario, reference = draw.choose_item(SCENARIOS), draw.choose_item("AD")
    levels = [level for level in "ABCD" if level != reference]
    columns = ["intercept", *draw.choose_item([["x", *levels], [*levels, "x"]])]
    groupings = [("".join(triple),) for triple in combinations("ABCD", 3)] + [("AB", "CD"), ("AC", "BD"), ("AD", "BC")]
    asked, *others = draw.shuffle_items(groupings)

    def list_pairs(grouping: tuple[str, ...]) -> list[tuple[str, str]]:
        """Return the pairs of levels to equate. The reference level is always second, and is paired with its whole group."""
        return [
            pair
            for group in grouping
            for pair in (
                [(level, reference) for level in group if level != reference] if reference in group else pairwise(group)
            )
        ]

    def format_l(grouping: tuple[str, ...], sign: int = -1) -> str:
        rows = [[{left: 1, right: sign}.get(column, 0) for column in columns] for left, right in list_pairs(grouping)]
        return f"${format_matrix(rows)}$"

    def describe_grouping(grouping: tuple[str, ...]) -> str:
        return ", and ".join(f"levels {join_words(group)} have the same effect" for group in grouping)

    distractors = {
        format_l(grouping): WRONG_LEVELS_EQUATED.with_reason(f"It says that {describe_grouping(grouping)}.")
        for grouping in others
    }
    for grouping in (asked, others[0]):
        if format_l(grouping, 1) != format_l(grouping):
            distractors[format_l(grouping, 1)] = SUM_FOR_DIFFERENCE.with_reason(
                "A row with two entries of 1 says that two coefficients add to zero, not that they are equal."
            )
    beta = {column: rf"\beta_{index}" for index, column in enumerate(columns)}
    meanings = {"intercept": "Intercept", "x": f"`{scenario.x}`"} | {level: f"Level {level}" for level in levels}
    steps = [
        f"- Level {left} equals the reference level if ${beta[left]} = 0$."
        if right == reference
        else f"- Levels {left} and {right} are equal if ${beta[left]} - {beta[right]} = 0$."
        for left, right in list_pairs(asked)
    ]
    return Problem(
        f"A mixed model of {scenario.response_text} has the numeric covariate `{scenario.x}` and the factor `{scenario.factor}`, with levels A to D. "
        f"Level {reference} is the reference. These are the fixed coefficients, in order.\n\n"
        + format_table([f"${symbol}$" for symbol in beta.values()], [[meanings[column] for column in columns]])
        + rf"{'\n\n'}An F test of $H_0: L\beta = 0$ is to test that {describe_grouping(asked)}.",
        [
            Choice(
                "Which matrix is $L$?",
                format_l(asked),
                sample_distractors(draw, distractors),
                [
                    "Write the hypothesis as equations with zero on the right.",
                    "Each coefficient is a difference from the reference level, whose own effect is zero.",
                ],
            )
        ],
        "$L$ has a row for each restriction and a column for each coefficient. So write the hypothesis as equations with zero on the right. "
        f"Each level's coefficient is its difference from level {reference}, which has no column of its own.\n\n"
        + "\n".join(steps)
        + "\n\n"
        f"Each row holds the multipliers in one equation, with zeros for the intercept and `{scenario.x}`. "
        "There are two independent rows, so the F test has 2 numerator degrees of freedom.",
        parameters={"columns": columns, "grouping": asked},
    )


@register_exercise("12-wald-contrast", "Do two levels differ?", "B3", 3, topic="other tests", section="12.6")
def build_wald_contrast(draw: SeededRandom) -> Problem:
    study = SimulatedStudy(draw, factor=0.55)
    scenario = study.scenario
    fitted = study.fit(scenario.factor, study.intercepts)
    names, fixed = list(fitted.fixed.index), fitted.fixed.round({"estimate": 2, "se": 3})
    correlations = (fitted.fixed_covariance / fitted.fixed.se).div(fitted.fixed.se, axis=0).round(3)
    first, second = sorted(draw.sample_items(names[1:], 2))
    estimates, (first_se, second_se) = (
        [float(fixed.estimate[name]) for name in (first, second)],
        map(float, fixed.se[[first, second]]),
    )
    correlation, difference = float(correlations[first][second]), estimates[1] - estimates[0]
    covariance, variance_sum = correlation * first_se * second_se, first_se**2 + second_se**2
    variance = variance_sum - 2 * covariance
    statistic = difference**2 / variance
    draw.require(1.5 < statistic < 30)

    def compute_f(carry: Carry) -> float:
        return carry(difference**2) / carry(carry(first_se**2) + carry(second_se**2) - carry(2 * covariance))

    triangle = [
        (heading, [f"{correlations.iloc[row, column]:.3f}" if row > column else "" for row in range(1, len(names))])
        for column, heading in enumerate(r_format.abbreviate(names, 6)[:-1])
    ]
    printout = [
        f"Fixed effects:  {scenario.y} ~ {scenario.factor}",
        *r_format.format_matrix(
            names, [("Value", [f"{x:.2f}" for x in fixed.estimate]), ("Std.Error", [f"{x:.3f}" for x in fixed.se])]
        ),
        " Correlation:",
        *r_format.format_matrix(names[1:], triangle),
    ]
    return Problem(
        f"An insurer models {scenario.response_text} with a random intercept for each {scenario.cluster}. The fixed factor `{scenario.factor}` has "
        f"{study.level_count} levels, and level A is the reference. Part of nlme's output is below.\n\n{format_code_block('\n'.join(printout))}",
        [
            Range(
                f"Calculate the F statistic for the null hypothesis that levels {first[-1]} and {second[-1]} have the same mean.",
                statistic,
                {
                    COVARIANCE_IGNORED: difference**2 / variance_sum,
                    COVARIANCE_ADDED: difference**2 / (variance_sum + 2 * covariance),
                    COVARIANCE_COUNTED_ONCE: difference**2 / (variance_sum - covariance),
                },
                [
                    "With one restriction, $F$ is the squared difference over its variance.",
                    "A covariance is the correlation times both standard errors.",
                ],
                alternatives=list_rounded_results(compute_f),
                single_option=True,
                remark="With a correlation near one half, the difference has about the same standard error as either coefficient. Remember to square.",
                end_weight=3,
            )
        ],
        f"Neither level is the reference, so no row of the table tests this. The hypothesis is one restriction: the two coefficients are equal. "
        "The row of $L$ takes their difference $d$, and $F = d^2 / \\text{Var}(d)$.\n\n"
        f"$$d = {estimates[1]:.2f} - ({estimates[0]:.2f}) = {difference:.2f}$$\n\n"
        "The variance of a difference is the sum of the variances less twice the covariance, and the covariance is the correlation times both standard errors:\n\n"
        rf"$$\text{{Var}}(d) = {first_se:.3f}^2 + {second_se:.3f}^2 - 2 \times {correlation:.3f} \times {first_se:.3f} \times {second_se:.3f} = {variance:.4f}$$"
        "\n\n"
        rf"$$F = \frac{{({difference:.2f})^2}}{{{variance:.4f}}} \approx {statistic:.2f}$$"
        f"\n\nSo the two levels' estimates are {math.sqrt(statistic):.1f} standard errors apart. With plenty of denominator df, the 5% point of $F$ is about 4.",
        parameters={"estimates": estimates, "standard_errors": [first_se, second_se], "correlation": correlation},
    )


@register_exercise("12-merge-levels", "Merging levels", "B3", 3, topic="likelihood ratio test", section="12.2")
def build_merge_levels(draw: SeededRandom) -> Problem:
    scenario, level_count, has_interaction = (
        draw.choose_item(SCENARIOS),
        draw.next_integer(4, 6),
        draw.choose_item([False, True]),
    )
    merged = sorted(
        draw.sample_items("ABCDEF"[:level_count], draw.next_integer(2, 3 if has_interaction else level_count - 1))
    )
    lost_count, coefficients_per_level = len(merged) - 1, 2 if has_interaction else 1
    df = lost_count * coefficients_per_level
    logliks = draw_logliks(draw, df)
    statistic, kept_count = compute_statistic(logliks), (level_count - lost_count) * coefficients_per_level
    reml_logliks = draw_reml_logliks(draw, logliks, [kept_count, kept_count + df])
    operator, p_value = "*" if has_interaction else "+", compute_chi_square_tail(df, statistic)
    fixed_parts = [f"`{scenario.y} ~ {scenario.x} {operator} {name}`" for name in ("group", scenario.factor)]
    mistakes = {
        REML_ACROSS_FIXED: compute_chi_square_tail(df, compute_statistic(reml_logliks)),
        DF_PER_MERGED_LEVEL: compute_chi_square_tail(df + coefficients_per_level, statistic),
        FACTOR_TWO_OMITTED: compute_chi_square_tail(df, statistic / 2),
        INTERACTION_NOT_COUNTED: compute_chi_square_tail(lost_count, statistic),
    }
    return Problem(
        f"An insurer models {scenario.response_text} with a random intercept for each {scenario.cluster}. The covariate `{scenario.x}` is numeric, and "
        f"the factor `{scenario.factor}` has {level_count} levels. The factor `group` is the same, except that levels {join_words(merged)} are merged into one.\n\n"
        f"{format_method_table('Fixed part', fixed_parts, reml_logliks, logliks)}\n\n{format_chi_square_table(range(1, 7))}",
        [
            PValueRange(
                "Determine the p-value of the likelihood ratio test that those levels can be merged.",
                p_value,
                mistakes,
                [
                    "Do the two models have the same fixed part?",
                    "Count the fixed coefficients of each model. In a formula, `*` gives both main effects and their interaction.",
                ],
                "The degrees of freedom are the number of coefficients lost in the merger. Count both models' coefficients.",
                any_mistake=True,
            )
        ],
        f"Merging is a restriction by equality, so the model with `group` is nested in the other. $H_0$ says that levels {join_words(merged)} have the same "
        f"{'intercept and the same slope' if has_interaction else 'effect'}, and $H_A$ that they do not. The fixed parts differ, so use ML:"
        f"\n\n{format_ratio(logliks)}\n\nThe {level_count} levels become {level_count - lost_count}. "
        + (
            rf"With the interaction, each level has its own intercept and its own slope, so the test has $2 \times ({level_count} - {level_count - lost_count}) = {df}$ df. "
            if has_interaction
            else f"Each level has its own intercept and they share a slope, so the test has ${level_count} - {level_count - lost_count} = {df}$ df. "
        )
        + f"No variance is involved, so the null distribution is a plain chi-square. {describe_table_position(statistic, df)}\n\n"
        + describe_decision(p_value, "the levels should stay apart", "the levels can be merged"),
        parameters={
            "logliks": logliks,
            "reml_logliks": reml_logliks,
            "level_count": level_count,
            "merged": merged,
            "has_interaction": has_interaction,
        },
    )
