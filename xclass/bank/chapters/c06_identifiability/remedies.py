"""An exercise on which further steps identify a model whose variances are confounded."""

from dataclasses import replace

import numpy as np

from xclass.bank.chapters.c06_identifiability.mistakes import ALGORITHM_BLAMED, PAIR_KINDS_MISJUDGED
from xclass.bank.chapters.c06_identifiability.scenarios import IDENTIFIABILITY_SCENARIOS
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.statements import Claim, Multiple

_SOFTWARE_STEPS = [
    "Raise the limit on the number of iterations.",
    "Start the search from estimates found in a similar study.",
    "Fit by maximum likelihood in place of REML.",
]


def _list_designs(
    row_factor: str, column_factor: str, level_count: int, size: int
) -> list[tuple[str, np.ndarray, bool, str]]:
    """Return each unidentified design's description, table, whether the model has an interaction, and diagnosis.

    The table is a miniature with the same kinds of pair as the design of `level_count` levels that is described.
    """
    matched = f"There are {level_count} {row_factor}s and {level_count} {column_factor}s, matched one to one"
    nested = f"Each of {level_count} {row_factor}s has {size} {column_factor}s that no other {row_factor} has"
    single = f"All the data come from one {row_factor}, seen with {level_count} {column_factor}s"
    complete = f"Each of {level_count} {row_factor}s is seen with each of the same {size} {column_factor}s"
    once, repeated = ", with one response for each pairing.", f", with {size} responses for each pairing."
    diagonal, one_row = np.eye(2, dtype=int), np.ones((1, 2), dtype=int)
    blocks, intercept = np.kron(diagonal, one_row), f"the {row_factor} effect is confounded with the intercept"
    return [
        (matched + once, diagonal, False, "both factors are confounded with the residual"),
        (matched + repeated, 2 * diagonal, False, "the two factors are confounded with each other"),
        (nested + once, blocks, False, f"the {column_factor} effect is confounded with the residual"),
        (single + once, one_row, False, f"{intercept}, and the {column_factor} effect with the residual"),
        (single + repeated, 2 * one_row, False, intercept),
        (complete + once, np.ones((2, 2), dtype=int), True, "the interaction is confounded with the residual"),
        (nested + repeated, 2 * blocks, True, f"the interaction is confounded with the {column_factor} effect"),
    ]


def _list_extensions(row_factor: str, column_factor: str, counts: np.ndarray) -> dict[str, np.ndarray]:
    """Return the table that each way of collecting more data makes from `counts`, by its description."""
    row_count, column_count = counts.shape
    return {
        "Double the number of responses for each present pairing.": 2 * counts,
        f"Repeat the study with new {row_factor}s and new {column_factor}s, and pool the data.": np.kron(
            np.eye(2, dtype=int), counts
        ),
        f"Give each {row_factor} a new {column_factor} of its own, with one response.": np.hstack(
            [counts, np.eye(row_count, dtype=int)]
        ),
        f"Give each {column_factor} a new {row_factor} of its own, with one response.": np.vstack(
            [counts, np.eye(column_count, dtype=int)]
        ),
        f"Add a single new {row_factor}, seen once with every present {column_factor}.": np.vstack(
            [counts, np.ones((1, column_count), dtype=int)]
        ),
    }


@register_exercise(
    "06-steps-that-identify", "A fit that will not settle", "B2", 3, core=False, replaces="06-failed-fit", section="6.6"
)
def build_steps_that_identify(draw: SeededRandom) -> Problem:
    """Ask which of five steps would each make an unidentified model identified."""
    scenario = draw.choose_item(IDENTIFIABILITY_SCENARIOS)
    row_factor, column_factor = draw.shuffle_items(scenario.factors)
    scenario = replace(scenario, row_factor=row_factor, column_factor=column_factor)
    designs = _list_designs(row_factor, column_factor, draw.next_integer(15, 40), draw.next_integer(3, 9))
    description, counts, has_interaction, diagnosis = draw.choose_item(designs)
    tables = dict(draw.sample_items(_list_extensions(row_factor, column_factor, counts).items(), 4))
    claims = [
        Claim(
            step,
            scenario.identify_variances(table, has_interaction).identified,
            f"The design would then have {scenario.describe_pair_kinds(table)}.",
            PAIR_KINDS_MISJUDGED,
        )
        for step, table in tables.items()
    ]
    reason = "Several sets of variances fit equally well, and a change in the method of fitting adds no kind of pair."
    software_mistake = replace(ALGORITHM_BLAMED, feedback="Which kinds of pair would the design have after this step?")
    claims.append(Claim(draw.choose_item(_SOFTWARE_STEPS), False, reason, software_mistake))
    part = Multiple(
        "Select every step that would, by itself, let the data determine all the variances, with the intercept also estimated.",
        claims,
        [
            "List the kinds of pair in the present design, including pairs that share nothing.",
            "You need as many kinds of pair as there are variances.",
        ],
    )
    solution = fill_template(
        r"""A fit with no unique best set of variances points to the design. Two responses can share the @row_factor only,
        the @column_factor only, both or nothing, and each kind of pair that occurs gives one equation. This model has
        @variance_count variances, so it needs @variance_count kinds.

        The design has only @kinds, and so @diagnosis. A step helps only if it supplies what is missing. Sketch a
        small version of the table after each step, and list its kinds of pair again.""",
        row_factor=row_factor,
        column_factor=column_factor,
        variance_count="four" if has_interaction else "three",
        kinds=scenario.describe_pair_kinds(counts),
        diagnosis=diagnosis,
    )
    interaction = (
        [f"It also has an independent random {row_factor}-by-{column_factor} interaction."] if has_interaction else []
    )
    prompt = " ".join(
        [str(scenario), *interaction, description, "The software cannot find a unique best set of variances."]
    )
    return Problem(prompt, [part], solution, {"counts": counts, "tables": tables, "has_interaction": has_interaction})
