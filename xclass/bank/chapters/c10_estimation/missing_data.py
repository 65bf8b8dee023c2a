"""Missing-data mechanisms, and the rows that each method uses."""

from xclass.bank.chapters.c10_estimation.mistakes import (
    CLAIM_MISTAKES,
    MCAR_CONFUSED,
    MECHANISM_MISNAMED,
    MISSING_ROWS_COUNTED,
    MIXED_MODEL_VALIDITY_MISJUDGED,
    MNAR_AS_MAR,
    ROWS_USED_MISCOUNTED,
    SURVIVOR_BIAS_MISJUDGED,
)
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.matching import Matching
from xclass.questions.number import Number
from xclass.questions.statements import Claim

MISSING_CAUSES = {
    "MCAR": [
        "A server fault erases some records, with no regard to the fleet or its results",
        "To save money, a lottery picks the fleets whose last year is not collected",
    ],
    "MAR": [
        "Fleets are not renewed when last year's recorded loss ratio is above a set limit",
        "Fleets leave with a chance that depends only on their first year's recorded loss ratio",
    ],
    "MNAR": [
        "Fleets withhold a year's figures when that year's loss ratio is high",
        "A year's loss ratio goes unrecorded whenever it is too low to be worth a report",
    ],
}
MORE_MISSING_CAUSES = {
    "MCAR": [
        "A clerk skips every tenth file, and the files are in random order",
        "An audit of a random sample of fleets delays their figures past the study's closing date",
    ],
    "MAR": [
        "Fleets with two recorded years of low loss ratios tend to leave for a cheaper insurer",
        "A rating rule refers fleets elsewhere when their recorded average loss ratio is high",
    ],
    "MNAR": [
        "Fleets that have a ruinous year go out of business before they report it",
        "The system rejects any loss ratio above 300% as an error, and leaves the field blank",
    ],
}
MECHANISM_PROMPT = (
    "A study follows the yearly loss ratios of truck fleets, and some are missing. They may be missing completely "
    "at random (MCAR), at random (MAR) or not at random (MNAR)."
)
DEPENDENCE = {"MCAR": "nothing in the data", "MAR": "recorded values only", "MNAR": "the missing value itself"}


@register_exercise("10-why-missing", "Why is it missing?", "B1", 1, section="10.8")
def build_why_missing(draw: SeededRandom) -> Problem:
    pairs = {cause: kind for kind, causes in MISSING_CAUSES.items() for cause in draw.sample_items(causes, 1)}
    _, mar_cause, mnar_cause = pairs
    return Problem(
        MECHANISM_PROMPT,
        [
            Matching(
                "Give each cause the most specific label that fits.",
                pairs,
                {
                    CLAIM_MISTAKES["missing at random taken literally"]: {mar_cause: "MNAR"},
                    MNAR_AS_MAR: {mnar_cause: "MAR"},
                },
                ["Does the chance of a gap depend on any loss ratio?", "If so, is that loss ratio one that you have?"],
            )
        ],
        format_table(
            ["Cause", "The gap depends on", "Label"], [[cause, DEPENDENCE[kind], kind] for cause, kind in pairs.items()]
        ),
        parameters={"causes": list(pairs)},
    )


@register_exercise("10-rows-kept", "How many rows are used?", "B1", 1, section="10.8")
def build_rows_kept(draw: SeededRandom) -> Problem:
    fleet_count, year_count = 10 * draw.next_integer(4, 9), draw.next_integer(4, 6)
    dropout_count, intermittent_count = draw.next_integer(5, 14), draw.next_integer(3, 9)
    complete_count, planned = fleet_count - dropout_count - intermittent_count, fleet_count * year_count
    observed = complete_count * year_count + dropout_count * 2 + intermittent_count * (year_count - 1)
    methods_confused = CLAIM_MISTAKES["mixed model confused with repeated-measures ANOVA"]
    return Problem(
        f"A study plans to record the loss ratios of {fleet_count} fleets for {year_count} years. Of these, {dropout_count} fleets leave "
        f"after their second year, and {intermittent_count} others lack one year each. The rest are complete.",
        [
            Number(
                "How many loss ratios does a linear mixed model use?",
                observed,
                {methods_confused: complete_count * year_count, MISSING_ROWS_COUNTED: planned},
                ["A fleet with fewer rows has a smaller block in $V$.", "Count every loss ratio that was recorded."],
                exact=True,
            ),
            Number(
                "How many does a traditional repeated-measures ANOVA use?",
                complete_count * year_count,
                {methods_confused: observed, MISSING_ROWS_COUNTED: planned},
                ["It needs the same years for every fleet.", "Count the complete fleets first."],
                exact=True,
            ),
        ],
        f"First count the complete fleets: ${fleet_count} - {dropout_count} - {intermittent_count} = {complete_count}$.\n\nA mixed model needs no common set of years. "
        "A fleet with fewer rows simply has a smaller block in $V$, so every recorded loss ratio is used:\n\n"
        rf"$${complete_count} \times {year_count} + {dropout_count} \times 2 + {intermittent_count} \times {year_count - 1} = {observed}$$"
        "\n\nRepeated-measures ANOVA needs every fleet in every year. One gap loses the whole fleet, which leaves "
        rf"${complete_count} \times {year_count} = {complete_count * year_count}$ loss ratios. It discards {observed - complete_count * year_count} that were recorded.",
        parameters={
            "fleet_count": fleet_count,
            "year_count": year_count,
            "dropout_count": dropout_count,
            "intermittent_count": intermittent_count,
        },
    )


@register_exercise("10-missing-mechanism", "Why is it missing?", "B1", 1, section="10.8", replaces="10-why-missing")
def build_missing_mechanism(draw: SeededRandom) -> Problem:
    pairs = dict(
        draw.sample_items(
            [(cause, kind) for kind in DEPENDENCE for cause in MISSING_CAUSES[kind] + MORE_MISSING_CAUSES[kind]], 4
        )
    )
    confusions = {
        "MCAR": (MCAR_CONFUSED, "MAR"),
        "MAR": (CLAIM_MISTAKES["missing at random taken literally"], "MNAR"),
        "MNAR": (MNAR_AS_MAR, "MAR"),
    }
    return Problem(
        MECHANISM_PROMPT,
        [
            Matching(
                "Give each cause the most specific label that fits. A label may be used more than once, or not at all.",
                pairs,
                {confusions[kind][0]: {cause: confusions[kind][1]} for cause, kind in pairs.items()},
                ["Does the chance of a gap depend on any loss ratio?", "If so, is that loss ratio one that you have?"],
                spare=list(DEPENDENCE),
            )
        ],
        "The label depends on what decides whether a value goes missing, and not on how haphazard the cause sounds. "
        "A correctly specified mixed model is valid under MCAR and MAR, because whatever decides the gap is then in the data. Under MNAR it is biased.\n\n"
        + format_table(
            ["Cause", "The gap depends on", "Label"], [[cause, DEPENDENCE[kind], kind] for cause, kind in pairs.items()]
        ),
    )


@register_exercise("10-dropout-statements", "Fleets that leave", "B1", 3, topic="case-study judgement", section="10.8")
def build_dropout_statements(draw: SeededRandom) -> Problem:
    fleet_count, year_count, leaver_count = (
        20 * draw.next_integer(10, 20),
        draw.next_integer(4, 6),
        draw.next_integer(35, 70),
    )
    mechanism, direction = (
        draw.choose_item(["MCAR", "MCAR", "MAR", "MAR", "MNAR", "MNAR", "MNAR"]),
        draw.choose_item(["high", "low"]),
    )
    last_year = draw.next_integer(2, year_count - 1)
    cause = {
        "MCAR": "They were picked by a random number, to reduce the cost of the study.",
        "MAR": f"They were picked solely because their recorded loss ratios in year {last_year} were {direction}.",
        "MNAR": f"They withdrew because their loss ratios in year {last_year + 1}, which they never reported, were {direction}.",
    }[mechanism]
    basis = f"Leaving depends on {DEPENDENCE[mechanism]}, so the mechanism is {mechanism}."
    complete_rows = (fleet_count - leaver_count) * year_count
    recorded_rows = complete_rows + leaver_count * last_year
    row_working = (
        rf"The complete fleets have $({fleet_count} - {leaver_count}) \times {year_count} = {complete_rows}$ rows, which is all that ANOVA keeps. "
        rf"The mixed model uses ${complete_rows} + {leaver_count} \times {last_year} = {recorded_rows}$."
    )
    bias = None if mechanism == "MCAR" else "understate" if direction == "high" else "overstate"
    survivors = (
        "The fleets that stay are a random sample, so their averages are unbiased."
        if bias is None
        else f"The fleets that left tend to have {direction} loss ratios in every year, so the averages of the rest {bias} the means."
    )
    stated_bias = bias or draw.choose_item(["understate", "overstate"])
    mixed_rows, anova_rows = (draw.choose_item([complete_rows, recorded_rows]) for _ in range(2))
    validity = (
        "The likelihood cannot allow for a cause that it never sees."
        if mechanism == "MNAR"
        else "The likelihood of the recorded rows is valid under MCAR and MAR."
    )
    menu = [
        Claim(
            "The missing loss ratios are missing completely at random.", mechanism == "MCAR", basis, MECHANISM_MISNAMED
        ),
        Claim("The missing loss ratios are MNAR.", mechanism == "MNAR", basis, MECHANISM_MISNAMED),
        Claim(
            "Whether a loss ratio is missing is related to the fleet's loss ratios.",
            mechanism != "MCAR",
            basis,
            MECHANISM_MISNAMED,
        ),
        Claim(
            "The mixed model, fitted to the recorded rows, gives valid large-sample estimates of the yearly means.",
            mechanism != "MNAR",
            f"{basis} {validity}",
            MIXED_MODEL_VALIDITY_MISJUDGED,
        ),
        Claim(
            "The dropout biases the mixed model's estimate of the last year's mean, even in a large sample.",
            mechanism == "MNAR",
            f"{basis} {validity}",
            MIXED_MODEL_VALIDITY_MISJUDGED,
        ),
        Claim(
            "A complete-case analysis gives unbiased estimates of the yearly means.",
            bias is None,
            survivors,
            SURVIVOR_BIAS_MISJUDGED,
        ),
        Claim(
            f"The plain average of the last year's recorded loss ratios is expected to {stated_bias} that year's mean.",
            bias is not None,
            survivors,
            SURVIVOR_BIAS_MISJUDGED,
        ),
        Claim(
            f"The mixed model uses {mixed_rows:,} loss ratios.",
            mixed_rows == recorded_rows,
            row_working,
            ROWS_USED_MISCOUNTED,
        ),
        Claim(
            f"A traditional repeated-measures ANOVA uses {anova_rows:,} loss ratios.",
            anova_rows == complete_rows,
            row_working,
            ROWS_USED_MISCOUNTED,
        ),
    ]
    return Problem(
        f"An insurer plans to follow the loss ratios of {fleet_count} truck fleets for {year_count} years, to estimate each year's mean over all such fleets. Of these, {leaver_count} have "
        f"no figures after year {last_year}, and the rest are complete. {cause}\n\nIf nothing were missing, the correct model would be a linear mixed model with a fixed effect for each year and a "
        "random intercept for each fleet. The intercept's variance is large, and the actuary fits that model.",
        [draw_statements(draw, menu, "Name the missing-data mechanism first. What decided which fleets left?")],
        f"Start with why the fleets left. {basis} A mixed model keeps every recorded row, and uses the correlation between a fleet's years to allow for "
        "dropout that depends on what it has seen. Plain averages and complete-case analysis make no such allowance, so they rely on the remaining fleets being typical.",
        parameters={
            "fleet_count": fleet_count,
            "year_count": year_count,
            "leaver_count": leaver_count,
            "last_year": last_year,
            "cause": cause,
        },
    )
