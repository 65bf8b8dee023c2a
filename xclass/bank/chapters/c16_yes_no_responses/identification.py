"""An exercise on which random intercepts yes/no responses can identify."""

from xclass.bank.chapters.c16_yes_no_responses.mistakes import REPEATED_FACTOR_REJECTED, SINGLE_ROWS_ACCEPTED
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_count
from xclass.questions.matching import Matching

_IDENTIFIED, _UNIDENTIFIED = "The data can determine its variance", "The data cannot determine its variance"


@register_exercise("16-one-row-per-level", "A variance with no evidence", "B1", 2, core=False, section="16.8")
def build_one_row_per_level(draw: SeededRandom) -> Problem:
    """Ask whether a random intercept is identified, in each of three designs."""
    territory_count, year_count, policy_count = (
        10 * draw.next_integer(3, 8),
        draw.next_integer(6, 12),
        10 * draw.next_integer(2, 6),
    )
    rater_count, file_count, vehicle_count = (
        draw.next_integer(8, 20),
        10 * draw.next_integer(4, 9),
        draw.next_integer(3, 5),
    )
    territory_years = f"An insurer has {territory_count} territories and {year_count} years of data."
    ratings = f"Each of {rater_count} raters judges each of {file_count} files"
    # Each design is its description, and the number of rows at one level of each random term.
    designs = draw.sample_items(
        [
            (
                f"{territory_years} For each territory in each year, it records whether there was a hailstorm.",
                {"Territory": year_count, "Year": territory_count, "Territory by year": 1},
            ),
            (
                f"{territory_years} For {policy_count} policies in each territory in each year, it records whether "
                "there was a claim. No policy appears twice.",
                {"Territory": year_count * policy_count, "Territory by year": policy_count, "Policy": 1},
            ),
            (
                f"{territory_years} It follows the same {policy_count} policies in each territory throughout, and "
                "records for each year whether each had a claim.",
                {"Territory": year_count * policy_count, "Territory by year": policy_count, "Policy": year_count},
            ),
            (
                f"{ratings} once, as suspicious or not.",
                {"Rater": file_count, "File": rater_count, "Rater by file": 1},
            ),
            (
                f"{ratings} on two separate occasions, as suspicious or not.",
                {"Rater": 2 * file_count, "File": 2 * rater_count, "Rater by file": 2},
            ),
            (
                f"Each of {rater_count} brokers insures {policy_count} fleets of {vehicle_count} vehicles. For one year, "
                "the data record whether each vehicle had a claim.",
                {"Broker": policy_count * vehicle_count, "Fleet": vehicle_count, "Vehicle": 1},
            ),
        ],
        3,
    )
    row_count_by_item = {}
    for description, row_counts in designs:
        # The last term has the fewest rows, and is drawn most often so that both verdicts are common.
        term = draw.choose_item([*row_counts, *[list(row_counts)[-1]] * 4])
        row_count_by_item[f"{description} The random intercept is for *{term.lower()}*."] = row_counts[term]
    part = Matching(
        "Match each study to its verdict. A verdict may be used more than once, or not at all.",
        {item: _IDENTIFIED if count > 1 else _UNIDENTIFIED for item, count in row_count_by_item.items()},
        {
            REPEATED_FACTOR_REJECTED if count > 1 else SINGLE_ROWS_ACCEPTED: {
                item: _UNIDENTIFIED if count > 1 else _IDENTIFIED
            }
            for item, count in row_count_by_item.items()
        },
        ["A variance shows itself only in the agreement of responses that share its effect."],
        spare=[_IDENTIFIED, _UNIDENTIFIED],
    )
    solution = fill_template(
        r"""One yes/no response has variance $\mu(1 - \mu)$, whatever the random effects do. So the evidence for a
        random effect must come from pairs of rows that share it. Count the rows at one level of the term.

        @counts

        With two rows or more, their agreement can be measured. With one, the effect is confounded with the latent
        residual, and any variance for it fits equally well once the intercept is rescaled.""",
        counts="\n".join(
            f"- {item} Each level has **{format_count(count, 'row')}**." for item, count in row_count_by_item.items()
        ),
    )
    prompt = "Each study fits a probit model to yes/no responses, with a fixed intercept and one random intercept."
    return Problem(prompt, [part], solution)
