"""Exercises on whether factors are nested or crossed, and fixed or random."""

from itertools import combinations

from xclass.bank.chapters.c03_crossed_factors.mistakes import (
    CROSSED_AS_NESTED,
    CROSSED_AS_RANDOM,
    EMPTY_CELLS_AS_NESTING,
    FACTOR_KIND_CONFUSED,
    INTERACTION_KIND_CONFUSED,
    NESTED_AS_CROSSED,
    REUSED_IDS_AS_CROSSED,
)
from xclass.bank.common.design_mistakes import FIXED_AS_RANDOM, NESTING_REVERSED, RANDOM_AS_FIXED, RANDOMIZED_AS_RANDOM
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching
from xclass.questions.statements import Claim, Multiple


@register_exercise("03-nested-or-crossed", "Nested or crossed?", "B2", 1, section="3.2")
def build_nested_or_crossed(draw: SeededRandom) -> Problem:
    """Ask whether described pairs of factors are nested or crossed."""
    complete = draw.choose_item(
        [
            "Fleets and calendar years: every fleet is observed in each year from 2018 to 2024.",
            "Underwriters and applications: all 12 underwriters price the same 40 applications.",
            "Actuaries and claim files: each of 6 actuaries sets a reserve on each of 25 files.",
        ]
    )
    partial = draw.choose_item(
        [
            "Doctors and hospitals: each doctor works at two or three of 15 hospitals, each of which has many doctors.",
            "Brokers and insurers: each broker deals with a few of 30 insurers, and each insurer with many brokers.",
            "Law firms and judges: each firm appears before some of 50 judges, and each judge hears several firms.",
        ]
    )
    unique_ids = draw.choose_item(
        [
            "Agencies and agents: each agency has several agents, and each agent works for one agency.",
            "States and counties: each of 8 states contributes between 10 and 30 of its counties.",
            "Employers and workers: each employer has many workers, none of whom has a second job.",
        ]
    )
    reused_ids = draw.choose_item(
        [
            "Policies and vehicles: every policy lists its own cars as vehicle 1, vehicle 2 and vehicle 3.",
            "Call centers and teams: every center divides its own staff into teams A, B and C.",
            "Sites and buildings: every insured site numbers its own buildings from 1 to 4.",
        ]
    )
    return Problem(
        "",
        [
            Matching(
                "Is each pair of factors nested or crossed?",
                {complete: "Crossed", partial: "Crossed", unique_ids: "Nested", reused_ids: "Nested"},
                {
                    REUSED_IDS_AS_CROSSED: {reused_ids: "Crossed"},
                    NESTED_AS_CROSSED: {unique_ids: "Crossed"},
                    EMPTY_CELLS_AS_NESTING: {partial: "Nested"},
                    CROSSED_AS_NESTED: {complete: "Nested"},
                },
                [
                    "Think about the things themselves, and not about their labels.",
                    "Can one level of each factor meet several levels of the other? Try both directions.",
                ],
            )
        ],
        "Two factors are crossed when a level of each can meet several levels of the other. If the levels of one "
        "can each meet only one, it is nested.\n\n"
        f"*{complete}* Each level of either factor meets all levels of the other, so they are crossed.\n\n"
        f"*{partial}* Not every pairing occurs, but there are several partners in both directions, so they are "
        "crossed.\n\n"
        f"*{unique_ids}* Each level of the second factor has one home, so it is nested.\n\n"
        f"*{reused_ids}* The labels repeat, but each stands for a different thing under each outer level, so these "
        "are nested too.",
    )


@register_exercise("03-read-the-table", "Read the table", "B2", 1, section="3.2")
def build_read_the_table(draw: SeededRandom) -> Problem:
    """Ask whether a table of counts shows nesting or crossing."""
    outer, inner = draw.shuffle_items(
        draw.choose_item([("doctor", "clinic"), ("agent", "underwriter"), ("driver", "truck")])
    )
    parents = draw.shuffle_items([0, 0, 1, 1, 2])
    filled = [[parent == row for parent in parents] for row in range(3)]
    is_crossed = draw.choose_item([True, False])
    if is_crossed:
        for column in draw.sample_items(range(5), 3):
            filled[(parents[column] + 1) % 3][column] = True
    counts = [[draw.next_integer(2, 9) if cell else 0 for cell in row] for row in filled]
    rows, columns = [f"{outer.title()} {i}" for i in "ABC"], [f"{inner.title()} {j}" for j in range(1, 6)]
    if draw.choose_item([True, False]):
        rows, columns, counts = columns, rows, [list(column) for column in zip(*counts, strict=True)]
    nested_option, reversed_option = (
        f"The {inner}s are nested in the {outer}s",
        f"The {outer}s are nested in the {inner}s",
    )
    crossed_option = f"The {outer}s and {inner}s are crossed"
    distractors = (
        dict.fromkeys([nested_option, reversed_option], EMPTY_CELLS_AS_NESTING)
        if is_crossed
        else {crossed_option: NESTED_AS_CROSSED, reversed_option: NESTING_REVERSED}
    )
    reasons = {
        nested_option: f"That needs every {inner} to have just one {outer}, and three of them have two.",
        reversed_option: f"That needs every {outer} to have just one {inner}, and some have several.",
        crossed_option: f"That needs some {inner} to be able to meet a second {outer}, and none can.",
    }
    distractors = {option: mistake.with_reason(reasons[option]) for option, mistake in distractors.items()}
    conclusion = (
        f"Three of the {inner}s have claims with two {outer}s. Neither factor is nested in the other: they are crossed, in spite of the empty cells."
        if is_crossed
        else f"Each {inner} can occur with exactly one {outer}, so the {inner}s are nested in the {outer}s."
    )
    return Problem(
        f"The table counts claims by {outer} and {inner}. Each label stands for one {outer} or one {inner} throughout, "
        f"and a zero "
        "marks a pairing that cannot occur.\n\n"
        + format_table(["", *columns], [[name, *row] for name, row in zip(rows, counts, strict=True)]),
        [
            Choice(
                "Which describes the design?",
                crossed_option if is_crossed else nested_option,
                distractors,
                ["Count the nonzero cells in each row, then in each column.", "An inner level has just one partner."],
            )
        ],
        "Crossing is about which pairings can occur. Here the zeros are impossible pairings and the labels are not "
        "reused, so the table tells the whole story. Count each level's partners, in both directions.\n\n"
        f"Some {outer}s have claims with several {inner}s, but that happens under nesting too, so look the other "
        f"way. {conclusion}",
        parameters={"counts": counts},
    )


@register_exercise("03-random-factors", "Crossed, but random?", "B1", 3, topic="random factor", section="3.2")
def build_random_factors(draw: SeededRandom) -> Problem:
    """Ask which of a crossed study's factors are random."""
    item, rater, task, method, methods = draw.choose_item(
        [
            ("car", "appraiser", "values", "medium", "from photos or from video"),
            ("application", "underwriter", "prices", "screen", "on the old screen or the new one"),
            ("claim", "adjuster", "sets a reserve for", "checklist", "with the short checklist or the long one"),
        ]
    )
    raters_sampled, item_count = draw.choose_item([True, False]), draw.choose_item([30, 40, 60])
    rater_description = (
        f"It also samples {draw.next_integer(12, 20)} of its {draw.choose_item([200, 300, 400])} {rater}s (`{rater}`), "
        f"to learn how much {rater}s in general disagree."
        if raters_sampled
        else f"It employs just {draw.choose_item(['three', 'four'])} {rater}s (`{rater}`), and wants to compare these particular people."
    )
    item_only, item_and_rater = f"`{item}` only", f"`{item}` and `{rater}` only"
    distractors = {
        f"`{rater}` only": RANDOM_AS_FIXED if raters_sampled else FIXED_AS_RANDOM,
        f"`{item}` and `{method}` only": RANDOMIZED_AS_RANDOM,
        f"`{item}`, `{rater}` and `{method}`": RANDOMIZED_AS_RANDOM,
    }
    return Problem(
        f"An insurer samples {item_count} {item}s (`{item}`) to stand for all that it handles. {rater_description} "
        f"Every {rater} in the study {task} every {item}. Each time, a coin decides whether the work is done {methods} "
        f"(`{method}`), the only two "
        "ways under review.",
        [
            Choice(
                "Which factors are best treated as random?",
                item_and_rater if raters_sampled else item_only,
                distractors | ({item_only: RANDOM_AS_FIXED} if raters_sampled else {item_and_rater: CROSSED_AS_RANDOM}),
                ["Imagine running the study again.", "For each factor in turn, would fresh levels do just as well?"],
            )
        ],
        f"The {item}s are a sample, so `{item}` is random. The two levels of `{method}` were chosen on purpose, "
        f"so it is "
        "fixed, however the coin falls. "
        + (
            f"The {rater}s are a sample too, so `{rater}` is a second random factor, crossed with the first."
            if raters_sampled
            else f"The {rater}s are the only ones of interest, so `{rater}` is fixed, although it is crossed with `{item}`."
        ),
    )


@register_exercise(
    "03-random-terms",
    "Crossed, but random?",
    "B1",
    3,
    topic="random factor",
    replaces="03-random-factors",
    section="3.5",
)
def build_random_terms(draw: SeededRandom) -> Problem:
    """Ask which main effects and interactions of three crossed factors are random."""
    item, rater, tool, task = draw.choose_item(
        [
            ("car", "appraiser", "camera", "values"),
            ("application", "underwriter", "checklist", "prices"),
            ("roof", "inspector", "drone", "scores"),
        ]
    )
    factors = [item, rater, tool]
    sampled = draw.sample_items(factors, draw.choose_item([1, 1, 2]))
    descriptions = [
        f"- `{factor}`: {draw.next_integer(6, 12)} {factor}s, "
        + (
            "sampled to stand for a much larger number."
            if factor in sampled
            else "chosen because the insurer wants to compare these in particular."
        )
        for factor in factors
    ]
    claims = [
        Claim(
            f"The main effect of {factor}",
            factor in sampled,
            f"The {factor}s are a sample, so their effects are random."
            if factor in sampled
            else f"These {factor}s are of interest in themselves. Being crossed with a random factor leaves them fixed.",
            FACTOR_KIND_CONFUSED,
        )
        for factor in factors
    ]
    for pair in draw.sample_items(combinations(factors, 2), 2):
        random_members = [factor for factor in pair if factor in sampled]
        reason = (
            f"A new sample of {random_members[0]}s would bring new pairings, so the interaction is random."
            if random_members
            else "Both factors are fixed, so a repeat would have the same pairings, and the interaction is fixed."
        )
        claims.append(
            Claim(
                f"The interaction of {pair[0]} and {pair[1]}", bool(random_members), reason, INTERACTION_KIND_CONFUSED
            )
        )
    draw.require(not all(claim.true for claim in claims))
    return Problem(
        f"In an insurer's study, every {rater} {task} every {item} once with every {tool}, in a random order.\n\n"
        f"{'\n'.join(descriptions)}",
        [
            Multiple(
                "Select every term that is best treated as random.",
                claims,
                ["Settle the three factors first, and then the interactions."],
            )
        ],
        "All three factors are crossed, but that says only how their levels meet. Whether a factor is random "
        "depends on how its levels were chosen, and the random order of the work has no bearing on it. Here the "
        f"{' and the '.join(f'{factor}s' for factor in sampled)} are sampled. An interaction has one effect for "
        "each pairing of levels, so it is random as soon as either of its factors is.",
    )
