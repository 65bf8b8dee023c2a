"""Choosing the next step in a case study."""

from itertools import combinations

from xclass.bank.chapters.c15_case_studies.mistakes import (
    METHOD_EXPECTED_TO_SUPPLY_INFORMATION,
    REMEDY_DOES_NOT_MATCH_FAULT,
    ROWS_COUNTED_INSTEAD_OF_LEVELS,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.choice import Choice

_REMEDIES_BY_FINDING = {
    "Their spread shrinks steadily as the premium grows.": "Let the residual variance be a power of the premium.",
    "In each year, those of one line mostly have the same sign across companies, and that sign differs between lines.": "Add a random intercept for each line in each year.",
    "In each year, those of one company mostly have the same sign across its lines, and that sign differs between companies.": "Add a random intercept for each company in each year.",
    "Within one company's line, adjacent years are much more alike than distant years, and each company has its own good and bad spells.": "Give each company's line AR(1) residuals over the years.",
    "Their average climbs steadily with the log of the year's premium growth, which is not in the model.": "Add the log of premium growth as a fixed covariate.",
}


@register_exercise("15-next-step", "What next?", "B4", 3, topic="case-study judgement", section="15.3")
def build_next_step(draw: SeededRandom) -> Problem:
    finding = draw.choose_item(_REMEDIES_BY_FINDING)
    return Problem(
        "An actuary fits log loss ratios with random intercepts for the company, the line, the accident year, and the "
        f"combination of company and line. She then studies the conditional residuals. {finding}",
        [
            Choice(
                "Which change addresses this most directly?",
                _REMEDIES_BY_FINDING[finding],
                {
                    remedy: REMEDY_DOES_NOT_MATCH_FAULT
                    for other, remedy in _REMEDIES_BY_FINDING.items()
                    if other != finding
                },
                [
                    "Decide whether the mean, the variance or the correlation is at fault.",
                    "If rows move together, ask which labels they have in common.",
                ],
            )
        ],
        "A drift in the residuals' average calls for a fixed term, and a change in their spread for a variance function. "
        "Rows that move together need a shared term for the labels they have in common, or AR(1) if the likeness fades with time.",
        parameters={"finding": finding},
    )


# The response, the two crossed factors and the measure of size.
_CROSSED_STUDIES = [
    ("log claim severities", "territory", "peril", "exposure"),
    ("log expense ratios", "agency", "product", "premium"),
    ("log repair costs", "shop", "make", "volume"),
    ("log treatment costs", "hospital", "diagnosis", "caseload"),
]


@register_exercise(
    "15-two-remedies",
    "Two faults in the residuals",
    "B4",
    3,
    topic="case-study judgement",
    section="15.3",
    replaces="15-next-step",
)
def build_two_remedies(draw: SeededRandom) -> Problem:
    response, first, second, size = draw.choose_item(_CROSSED_STUDIES)
    # Each check has its label, its remedy, its value if the model is right, and the range of its value if not.
    checks = [
        (
            f"Correlation: same {first} and year, different {second}",
            f"a random intercept for {first} by year",
            0,
            (0.25, 0.45),
        ),
        (
            f"Correlation: same {second} and year, different {first}",
            f"a random intercept for {second} by year",
            0,
            (0.25, 0.45),
        ),
        (f"Correlation: same {first} and {second}, adjacent years", "AR(1) residuals", 0, (0.3, 0.55)),
        (
            f"Standard deviation in rows of low {size}, over that in rows of high {size}",
            f"a variance function of {size}",
            1,
            (1.7, 2.8),
        ),
        ("Correlation with growth, which is not in the model", "a fixed effect of growth", 0, (0.25, 0.4)),
    ]
    labels, remedies, null_values, _ = zip(*checks, strict=True)
    pairs = draw.sample_items(combinations(range(len(checks)), 2), 5)
    faults = pairs[0]
    values = [
        float(
            draw.next_decimal(*limits, 0.01) if index in faults else null_value + draw.next_decimal(-0.06, 0.02, 0.01)
        )
        for index, (_, _, null_value, limits) in enumerate(checks)
    ]

    def format_option(pair: tuple[int, int]) -> str:
        return f"Add {remedies[pair[0]]}, and {remedies[pair[1]]}"

    def explain_option(pair: tuple[int, int]) -> str:
        return " ".join(
            f"Nothing calls for {remedies[index]}: its check is {values[index]:.2f}, near {null_values[index]}."
            for index in pair
            if index not in faults
        )

    diagnoses = [
        f"Rows that share both the {first} and the year move together, and the model has no term for that combination.",
        f"Rows that share both the {second} and the year move together, and the model has no term for that combination.",
        "Neighboring years of one series are alike, beyond the intercept that all its years share.",
        f"The spread falls as {size} grows, which is heteroscedasticity.",
        "The residuals drift with a variable that the mean leaves out.",
    ]
    return Problem(
        f"An actuary has {response} for each {first} and {second} in each of {draw.next_integer(15, 20)} years, several thousand rows in all. Her model has random intercepts for the {first}, the {second}, "
        f"the year, and {first} by {second}. It assumes independent residuals with one variance. She then summarizes the conditional residuals.\n\n"
        + format_table(
            ["Summary of the residuals", "Value"],
            draw.shuffle_items([label, f"{value:.2f}"] for label, value in zip(labels, values, strict=True)),
        ),
        [
            Choice(
                "Which pair of changes do these summaries support best?",
                format_option(faults),
                {
                    format_option(pair): REMEDY_DOES_NOT_MATCH_FAULT.with_reason(explain_option(pair))
                    for pair in pairs[1:]
                },
                [
                    "What would each summary be if the model were right?",
                    "If rows move together, ask which labels they have in common.",
                ],
            )
        ],
        "If the model were right, its conditional residuals would be close to independent, with one spread. So each correlation would be near 0, and the ratio of "
        "standard deviations near 1. Two summaries are far from that.\n\n"
        + "\n".join(
            f"- *{labels[index]}* is {values[index]:.2f}. {diagnoses[index]} That calls for {remedies[index]}."
            for index in faults
        ),
        parameters={"labels": labels, "values": values},
    )


@register_exercise("15-more-of-what", "More of what?", "B1", 3, topic="case-study judgement", section="15.2")
def build_more_of_what(draw: SeededRandom) -> Problem:
    factors = {"line": "lines", "accident year": "accident years", "state": "states"}
    (scarce, plural), (other, others) = draw.sample_items(factors.items(), 2)
    level_count, company_count = draw.next_integer(4, 6), 10 * draw.next_integer(15, 30)
    return Problem(
        f"Log loss ratios for {company_count} companies, {level_count} {plural} and {draw.next_integer(8, 12)} {others} are fitted with a "
        f"random intercept for each of the three factors. Nearly every combination occurs. The {scarce} variance is "
        "estimated to be the largest, but its confidence interval is very wide.",
        [
            Choice(
                "What would do most to narrow that interval?",
                f"Doubling the number of {plural}",
                {
                    "Doubling the number of companies": ROWS_COUNTED_INSTEAD_OF_LEVELS.with_reason(
                        f"That sharpens each {scarce}'s effect, which is already sharp, and still leaves {level_count} of them."
                    ),
                    f"Doubling the number of {others}": ROWS_COUNTED_INSTEAD_OF_LEVELS.with_reason(
                        f"That helps the {other} variance, and adds no new {scarce}."
                    ),
                    "Splitting each row into two halves": ROWS_COUNTED_INSTEAD_OF_LEVELS.with_reason(
                        "That tells you about the residual, and adds no level of any factor."
                    ),
                    "Using ML, not REML": METHOD_EXPECTED_TO_SUPPLY_INFORMATION.with_reason(
                        "The data are the same, and with few levels ML is biased low."
                    ),
                },
                [
                    f"Each {scarce}'s own effect is already known very well.",
                    f"How well can you estimate a variance from {level_count} numbers?",
                ],
            )
        ],
        f"The precision of a variance depends on how many independent draws of that effect the data hold. With thousands of rows, each {scarce}'s effect is known almost exactly, "
        f"but there are only {level_count} of them. A variance estimated from $m$ normal values has a coefficient of variation of $\\sqrt{{2/(m - 1)}}$. "
        f"Here that is $\\sqrt{{2/{level_count - 1}}} = {(2 / (level_count - 1)) ** 0.5:.2f}$, and twice as many {plural} would make it "
        f"$\\sqrt{{2/{2 * level_count - 1}}} = {(2 / (2 * level_count - 1)) ** 0.5:.2f}$. No number of further rows can beat that limit.",
        parameters={"scarce": scarce, "level_count": level_count, "company_count": company_count},
    )
