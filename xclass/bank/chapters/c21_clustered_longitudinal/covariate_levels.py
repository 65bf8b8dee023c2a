"""The level of each covariate, and what follows from it."""

from itertools import product

from xclass.bank.chapters.c21_clustered_longitudinal.mistakes import (
    BASELINE_AS_TIME_VARYING,
    BLOCK_SIZE_MISJUDGED,
    DF_FROM_WRONG_LEVEL,
    SLOPE_ADMISSIBILITY_MISJUDGED,
    TIME_VARIATION_MISSED,
    UNIT_AND_CLUSTER_CONFUSED,
)
from xclass.bank.chapters.c21_clustered_longitudinal.scenarios import SCENARIOS
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.matching import Matching
from xclass.questions.statements import Claim


@register_exercise("21-level-of-a-covariate", "Read the levels off the file", "B2", 1, section="21.2")
def build_covariate_levels(draw: SeededRandom) -> Problem:
    s, cells = draw.choose_item(SCENARIOS), list(product(range(2), repeat=3))  # (cluster, unit, time)
    kinds = draw.sample_items(
        [(1, (0, 1, 2)), (1, (0, 2)), (2, (0, 1)), (3, (0,))], 3
    )  # (level, indices it depends on)
    options = {level: f"Level {level}, the {noun}" for level, noun in enumerate((s.time, s.unit, s.cluster), 1)}
    findings = {
        1: f"changes over time within one {s.unit}, so it is time-varying and at level 1",
        2: f"is constant for each {s.unit} but differs within one {s.cluster}, so it is at level 2",
        3: f"has one value for a whole {s.cluster}, so it is at level 3",
    }
    columns, pairs, mistakes, sentences = [], {}, {}, []
    for name, (level, indices) in zip(("`x1`", "`x2`", "`x3`"), kinds, strict=True):
        values = dict(zip(product(range(2), repeat=len(indices)), draw.shuffle_items(range(1, 20)), strict=False))
        columns.append([values[tuple(cell[index] for index in indices)] for cell in cells])
        pairs[name] = options[level]
        mistake, wrong_level = {
            1: (TIME_VARIATION_MISSED, 3),
            2: (BASELINE_AS_TIME_VARYING, 1),
            3: (UNIT_AND_CLUSTER_CONFUSED, 2),
        }[level]
        mistakes[mistake] = {name: options[wrong_level]}
        sentences.append(
            f"{name} {findings[level]}{f', although the {s.unit}s of one {s.cluster} agree at each time' if indices == (0, 2) else ''}."
        )
    rows = [["AB"[c], str(2 * c + u + 1), t, *values] for (c, u, t), *values in zip(cells, *columns, strict=True)]
    return Problem(
        f"These rows are typical of a study of {s.response_text}.\n\n{format_table([s.cluster, s.unit, s.time, 'x1', 'x2', 'x3'], rows)}",
        [
            Matching(
                "Match each covariate to its level, the lowest at which it varies. A level may be used more than once.",
                pairs,
                mistakes,
                [f"First follow one {s.unit} through time."],
                list(options.values()),
            )
        ],
        "A covariate's level is that of the largest group within which it never changes. " + " ".join(sentences),
        parameters={"rows": rows},
    )


@register_exercise(
    "21-design-statements",
    "Three covariates in search of a level",
    "B2",
    3,
    topic="model from a design",
    section="21.2",
)
def build_design_statements(draw: SeededRandom) -> Problem:
    s = draw.choose_item(SCENARIOS)
    cluster_count, unit_size, time_count = draw.next_integer(15, 30), draw.next_integer(3, 6), draw.next_integer(4, 6)
    candidates = [
        (1, f"the {s.unit}'s number of {s.varying_text} in the current {s.time}"),
        (1, f"the total of {s.varying_text} across the whole {s.cluster} in the current {s.time}"),
        (2, f"the {s.unit}'s number of {s.varying_text} in {s.time} 0"),
        (2, f"the {s.unit}'s average number of {s.varying_text} over the whole study"),
        (3, f"the total of {s.varying_text} across the whole {s.cluster} in {s.time} 0"),
        (3, f"the {s.cluster}'s years with the insurer when the study began"),
    ]
    levels, texts = zip(*draw.sample_items(candidates, 3), strict=True)
    counts = [cluster_count * unit_size * time_count, cluster_count * unit_size, cluster_count, 1]
    coefficient_counts = [levels.count(level) + (level == 1) for level in (1, 2, 3)]
    dfs = [counts[i] - counts[i + 1] - coefficient_counts[i] for i in range(3)]
    behaviors = {
        1: f"changes over time within one {s.unit}",
        2: f"is constant for one {s.unit}, but differs between the {s.unit}s of one {s.cluster}",
        3: f"has one value for a whole {s.cluster}",
    }
    # Each kind of claim concerns a different covariate, so that no two claims rest on one covariate's level.
    kinds = draw.sample_items(
        [
            TIME_VARIATION_MISSED,
            UNIT_AND_CLUSTER_CONFUSED,
            SLOPE_ADMISSIBILITY_MISJUDGED,
            DF_FROM_WRONG_LEVEL,
            BLOCK_SIZE_MISJUDGED,
        ],
        3,
    )
    menu = []
    for name, level, kind in zip(("`x1`", "`x2`", "`x3`"), levels, kinds, strict=True):
        reason, index = f"It {behaviors[level]}, so it is at level {level}.", level - 1
        stated_df = draw.choose_item([dfs[index], *dfs])
        working = f"At level {level} the count is ${counts[index]} - {counts[level]} - {coefficient_counts[index]} = {dfs[index]}$."
        slope_reason = f"{reason} A random slope needs a covariate that varies within the factor's levels."
        claims = [
            Claim(f"{name} is time-varying.", level == 1, reason, TIME_VARIATION_MISSED),
            Claim(f"{name} is time-invariant.", level > 1, reason, TIME_VARIATION_MISSED),
            *(
                Claim(
                    f"In the hierarchical form, {name} enters at level {stated}.",
                    level == stated,
                    reason,
                    UNIT_AND_CLUSTER_CONFUSED,
                )
                for stated in (2, 3)
            ),
            Claim(
                f"The design admits a random slope on {name} by {s.unit}.",
                level == 1,
                slope_reason,
                SLOPE_ADMISSIBILITY_MISJUDGED,
            ),
            Claim(
                f"The design admits a random slope on {name} by {s.cluster}.",
                level < 3,
                slope_reason,
                SLOPE_ADMISSIBILITY_MISJUDGED,
            ),
            Claim(
                f"nlme tests {name} on {stated_df} degrees of freedom.",
                stated_df == dfs[index],
                working,
                DF_FROM_WRONG_LEVEL,
            ),
        ]
        menu += [claim for claim in claims if claim.mistake == kind]
    block_size = unit_size * time_count
    stated_size = draw.choose_item([block_size, block_size, block_size, time_count, unit_size])
    reason = rf"All the responses of one {s.cluster} share its intercept, and there are ${unit_size} \times {time_count} = {block_size}$."
    if BLOCK_SIZE_MISJUDGED in kinds:
        text = f"$V$ splits into independent blocks of {stated_size} responses."
        menu.append(Claim(text, stated_size == block_size, reason, BLOCK_SIZE_MISJUDGED))
    definitions = "\n".join(f"- `x{number}` is {text}." for number, text in enumerate(texts, 1))
    return Problem(
        f"{s.describe_study(time_count)} There are {cluster_count} {s.cluster}s with {unit_size} {s.unit}s each, and no gaps. The model is "
        f"`lme({s.response} ~ {s.time} + x1 + x2 + x3, random = ~ 1 | {s.cluster}/{s.unit})`.\n\n{definitions}",
        [draw_statements(draw, menu, "Give each covariate its level before you read the statements.")],
        f"Follow one {s.unit} through time, and then compare it with the others in its {s.cluster}. A value taken from the current {s.time} is time-varying, "
        f"whatever it describes. A baseline value or an average over the study is time-invariant. So `x1`, `x2` and `x3` are at levels {levels[0]}, {levels[1]} and "
        f"{levels[2]}. There are {counts[0]} rows, {counts[1]} {s.unit}s and {counts[2]} {s.cluster}s, and `{s.time}` itself is at level 1.",
        parameters={"scenario": s, "texts": texts, "shape": (cluster_count, unit_size, time_count)},
    )
