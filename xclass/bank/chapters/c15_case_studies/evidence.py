"""What the rows and levels of a complete crossed design can estimate."""

import math
from collections.abc import Iterator, Mapping

from xclass.bank.chapters.c15_case_studies import mistakes
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_count, format_table
from xclass.questions.statements import Claim

_FACTORS = ("region", "product", "office", "broker", "peril")


def _generate_precision_claims(draw: SeededRandom, counts: Mapping[str, int], row_count: int) -> Iterator[Claim]:
    first, second = draw.sample_items(counts, 2)
    yield Claim(
        f"The {first} variance is estimated with a smaller relative error than the {second} variance.",
        counts[first] > counts[second],
        f"The first rests on {counts[first]} effects, and the second on {counts[second]}. More levels give a smaller relative error.",
        mistakes.PRECISION_ORDER_MISJUDGED,
    )
    first, second = draw.sample_items(counts, 2)
    yield Claim(
        f"The effect of one {first} is informed by more rows than the effect of one {second}.",
        counts[first] < counts[second],
        f"Each {first} has ${row_count}/{counts[first]} = {row_count // counts[first]}$ rows, and each {second} has ${row_count}/{counts[second]} = {row_count // counts[second]}$. "
        "The factor whose effects are best known can be the one whose variance is worst known.",
        mistakes.EFFECT_CONFUSED_WITH_VARIANCE,
    )
    first, second = draw.sample_items(counts, 2)
    doubled = draw.choose_item([first, second])
    yield Claim(
        f"Doubling the number of {doubled}s would cut the standard error of the {first} variance by about 30%.",
        doubled == first,
        f"Each {first}'s effect is already known closely, so that standard error falls with the square root of the number of {first}s, and hardly at all with other rows.",
        mistakes.ROWS_COUNTED_INSTEAD_OF_LEVELS,
    )
    factor, is_true = draw.choose_item(counts), draw.choose_item([True, False])
    errors = [math.sqrt(2 / (count - 1)) for count in (counts[factor], row_count)]
    yield Claim(
        f"The estimate of the {factor} variance has a coefficient of variation of roughly {errors[0 if is_true else 1]:.2f}.",
        is_true,
        rf"It is like a sample variance of {counts[factor]} normal values, for which that is $\sqrt{{2/{counts[factor] - 1}}} = {errors[0]:.2f}$. The number of rows would give {errors[1]:.2f}.",
        mistakes.RELATIVE_ERROR_MISJUDGED,
    )


def _generate_model_claims(
    draw: SeededRandom, counts: Mapping[str, int], variances: Mapping[str, int], cell_size: int
) -> Iterator[Claim]:
    yield Claim(
        "A further random intercept, for each combination of all three factors, could be separated from the residual.",
        cell_size > 1,
        "The rows of one combination would share that effect but not their residuals."
        if cell_size > 1
        else "Each combination has a single row, so that effect and the residual would always occur as a sum.",
        mistakes.CELL_EFFECT_MISJUDGED,
    )
    stated = draw.choose_item([5, 2 + sum(counts.values())])
    yield Claim(
        f"The model has {stated} parameters.",
        stated == 5,
        "It has the mean, three variances of random intercepts and the residual variance: $1 + 3 + 1 = 5$. The effects themselves are draws, not parameters.",
        mistakes.RANDOM_EFFECTS_COUNTED,
    )
    stated = draw.choose_item([sum(counts.values()), math.prod(counts.values())])
    yield Claim(
        f"The fit gives {stated:,} EBLUPs.",
        stated == sum(counts.values()),
        f"There is one for each level of each factor: ${' + '.join(map(str, counts.values()))} = {sum(counts.values())}$. The model has no term for a combination.",
        mistakes.EBLUPS_MISCOUNTED,
    )
    first, second = draw.sample_items(counts, 2)
    yield Claim(
        f"Two rows that share just their {first} are more strongly correlated than two that share just their {second}.",
        variances[first] > variances[second],
        f"Their covariances are {variances[first]} and {variances[second]}, over the same total variance. The numbers of levels do not enter.",
        mistakes.CROSSED_CORRELATION_MISJUDGED,
    )


@register_exercise(
    "15-rows-or-levels",
    "Many rows, few levels",
    "B1",
    3,
    topic="case-study judgement",
    section="15.2",
    replaces="15-more-of-what",
)
def build_rows_or_levels(draw: SeededRandom) -> Problem:
    factors, cell_size = draw.sample_items(_FACTORS, 3), draw.choose_item([1, 1, 2, 3])
    level_counts = [draw.next_integer(5, 7), draw.next_integer(16, 24), 10 * draw.next_integer(6, 12)]
    counts = dict(zip(factors, draw.shuffle_items(level_counts), strict=True))
    variances = dict(zip(factors, draw.sample_items(range(8, 30), 3), strict=True))
    row_count = cell_size * math.prod(level_counts)
    claims = [
        *_generate_precision_claims(draw, counts, row_count),
        *_generate_model_claims(draw, counts, variances, cell_size),
    ]
    rows = [[factor, counts[factor], variances[factor]] for factor in factors]
    return Problem(
        f"Expense ratios are fitted with an overall mean and independent random intercepts for three crossed factors. Every combination of the three has {format_count(cell_size, 'row')}, "
        f"which makes {row_count:,} in all. The residual variance is estimated as {draw.next_integer(15, 40)}.\n\n{format_table(['Factor', 'Levels', 'Estimated variance'], rows)}",
        [
            draw_statements(
                draw, claims, "Keep three things apart: the rows, the levels of each factor, and the parameters."
            )
        ],
        "Rows and levels are different kinds of evidence. Rows tell us about the effect of the level that they belong to, and here each level has so many that its effect is known closely. "
        "A variance describes how the effects differ, so it is informed by the number of levels, however many rows each has.",
        parameters={"counts": counts, "variances": variances, "cell_size": cell_size},
    )
