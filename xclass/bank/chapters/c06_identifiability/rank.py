"""Exercises on the rank of the covariance patterns, and on what V determines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xclass.bank.chapters.c06_identifiability.mistakes import (
    ABSENT_PAIR_KIND_COUNTED,
    DIAGONAL_EQUATION_OMITTED,
    DISCONNECTED_AS_UNIDENTIFIED,
    EMPTY_CELLS_AS_UNIDENTIFIED,
    FULL_RANK_AS_IDENTIFIED,
    PAIR_KIND_MISSED,
    SAME_CORRELATIONS_AS_SAME_V,
    TERMS_ASSUMED_ESTIMABLE,
    TOTAL_VARIANCE_ONLY,
    WRONG_VARIANCES_MERGED,
)
from xclass.bank.chapters.c06_identifiability.scenarios import (
    IDENTIFIABILITY_SCENARIOS,
    IDENTIFIED_DEFINITION,
    draw_table,
    shuffle_table,
)
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching
from xclass.questions.number import Number
from xclass.questions.statements import Claim, Multiple


@register_exercise("06-pairs-and-rank", "From pairs to rank", "B2", 1, core=False, section="6.3")
def build_pairs_and_rank(draw: SeededRandom) -> Problem:
    """Ask which kinds of pair a table has, and for the rank of its covariance patterns."""
    scenario = draw.choose_item(IDENTIFIABILITY_SCENARIOS)
    pattern = draw.choose_item(["diagonal", "replicated diagonal", "nested", "replicated nested", "chain"])
    counts = shuffle_table(draw, draw_table(draw, pattern))
    present, rank = scenario.list_pair_kinds(counts), scenario.identify_variances(counts).rank
    requirements = [
        "two filled cells in one row",
        "two filled cells in one column",
        "a cell with a count of 2 or more",
        "two filled cells in different rows and different columns",
    ]
    claims = [
        Claim(
            f"A pair that shares {kind}",
            kind in present,
            f"That takes {requirement}, which this table {'has' if kind in present else 'lacks'}.",
            replace(
                PAIR_KIND_MISSED if kind in present else ABSENT_PAIR_KIND_COUNTED, feedback=f"Look for {requirement}."
            ),
        )
        for kind, requirement in zip(scenario.pair_kinds, requirements, strict=True)
    ]
    mistakes = (
        {DIAGONAL_EQUATION_OMITTED: rank - 1, TERMS_ASSUMED_ESTIMABLE: 3}
        if rank < 3
        else {DIAGONAL_EQUATION_OMITTED: 2}
    )
    solution = fill_template(
        r"""**(a)** Look inside the cells for a count of 2 or more, then along each row and down each column for two
        filled cells. This table has @kinds.

        **(b)** The rank is the number of independent equations that $V$ gives for the variances. Its diagonal
        always gives one, for their total. Each kind of pair that shares something gives another, up to three in
        all. A pair that shares nothing has covariance 0 whatever the variances are, so it gives none. Here the rank
        is @rank, so @conclusion.""",
        kinds=scenario.describe_pair_kinds(counts),
        rank=rank,
        conclusion="$V$ determines each of the three variances"
        if rank == 3
        else "the patterns are aliased, and $V$ cannot determine all three variances",
    )
    return Problem(
        scenario.format_counts(counts),
        [
            Multiple(
                "Which kinds of pair of responses occur? Select all that do.",
                claims,
                ["A pair is two different responses.", "Look inside the cells, then along rows, then down columns."],
            ),
            Number(
                rf"What is the rank of the three covariance patterns, $Z_\text{{{scenario.row_factor}}} "
                rf"Z_\text{{{scenario.row_factor}}}'$, $Z_\text{{{scenario.column_factor}}} "
                rf"Z_\text{{{scenario.column_factor}}}'$ and $I$? That is, how many of these matrices are "
                "linearly independent? Leave the intercept out of account.",
                rank,
                mistakes,
                [
                    "Count the different equations that $V$ gives.",
                    "The diagonal gives one. A covariance of 0 gives none.",
                ],
                exact=True,
            ),
        ],
        solution,
        parameters={"counts": counts},
    )


@register_exercise("06-three-verdicts", "Rank, or identified?", "B2", 2, core=False, section="6.5")
def build_three_verdicts(draw: SeededRandom) -> Problem:
    """Ask whether each described design has full rank, and whether it is identified."""
    scenario, level_count, size = (
        draw.choose_item(IDENTIFIABILITY_SCENARIOS),
        draw.next_integer(6, 15),
        draw.next_integer(2, 6),
    )
    (factor_a, factor_b), identity = (
        draw.shuffle_items([scenario.row_factor, scenario.column_factor]),
        np.eye(level_count, dtype=int),
    )
    designs = {
        f"{level_count} {factor_a}s are matched one to one with {level_count} {factor_b}s, with {size} responses for each pairing.": (
            size * identity,
            TERMS_ASSUMED_ESTIMABLE,
        ),
        f"Each of {level_count} {factor_a}s has {size} {factor_b}s that no other {factor_a} has, with one response for each {factor_b}.": (
            np.repeat(identity, size, axis=1),
            TERMS_ASSUMED_ESTIMABLE,
        ),
        f"A single {factor_a} is observed with each of {level_count} {factor_b}s, with one response each.": (
            np.ones((1, level_count), dtype=int),
            TERMS_ASSUMED_ESTIMABLE,
        ),
        f"A single {factor_a} is observed with each of {level_count} {factor_b}s, with {size} responses each.": (
            np.full((1, level_count), size),
            FULL_RANK_AS_IDENTIFIED,
        ),
        f"Each of {level_count} towns has its own two {factor_a}s and two {factor_b}s, with one response for each of its four pairings.": (
            np.kron(identity, np.ones((2, 2), dtype=int)),
            DISCONNECTED_AS_UNIDENTIFIED,
        ),
        f"Each of {level_count} {factor_a}s has two {factor_b}s that no other {factor_a} has, with {size} responses for each {factor_b}.": (
            size * np.repeat(identity, 2, axis=1),
            EMPTY_CELLS_AS_UNIDENTIFIED,
        ),
    }
    rank_deficient, unidentified, identified = "Rank below 3", "Rank 3, but not identified", "Rank 3, and identified"
    verdicts, mistakes, lines = {}, {}, []
    for text in draw.sample_items(designs, 4):
        counts, mistake = designs[text]
        counts = counts if factor_a == scenario.row_factor else counts.T
        identification = scenario.identify_variances(counts)
        verdicts[text] = (
            identified if identification.identified else unidentified if identification.rank == 3 else rank_deficient
        )
        mistakes[mistake] = {text: rank_deficient if identification.identified else identified}
        lines.append(f"*{text}* It has {scenario.describe_pair_kinds(counts)}. {verdicts[text]}.")
    solution = fill_template(
        r"""Both verdicts come from listing the kinds of pair: those that share one factor only, the other only,
        both or nothing. Rank 3 takes two kinds that share something. To be identified also takes a pair that shares
        nothing. A design with rank 3 lacks that pair only when a factor has a single level, whose effect is then
        confounded with the intercept.

        @designs

        The numbers of levels, of empty cells and of separate pieces do not otherwise matter.""",
        designs="\n\n".join(lines),
    )
    return Problem(
        f"{scenario}\n\n*Rank* means the number of linearly independent matrices among the three covariance patterns: "
        f"$ZZ'$ for each factor, and $I$. {IDENTIFIED_DEFINITION}",
        [
            Matching(
                "Give each design its verdict. A verdict may be used more than once, or not at all.",
                verdicts,
                mistakes,
                [
                    "List the kinds of pair in each design.",
                    "Pairs that share nothing do not raise the rank, but you need them.",
                ],
                spare=[rank_deficient, unidentified, identified],
            )
        ],
        solution,
    )


@register_exercise("06-what-is-determined", "What does V determine?", "B2", 3, core=False, section="6.3")
def build_what_is_determined(draw: SeededRandom) -> Problem:
    """Ask which variances, or sums of variances, V determines."""
    scenario = draw.choose_item(IDENTIFIABILITY_SCENARIOS)
    pattern = draw.choose_item(["diagonal", "replicated diagonal", "nested", "nested", "replicated nested", "chain"])
    counts = shuffle_table(draw, draw_table(draw, pattern))
    identification = scenario.identify_variances(counts)
    total_option, all_option = (
        "The total of the three variances, and no more",
        "Each of the three variances, separately",
    )
    single_options = {
        name: f"The {name} variance and the sum of the other two, and no more" for name in scenario.variance_names
    }
    estimable = [name for name in scenario.variance_names if identification.symbols[name] in identification.estimable]
    key = all_option if identification.rank == 3 else single_options[estimable[0]] if estimable else total_option
    total_mistake = EMPTY_CELLS_AS_UNIDENTIFIED if identification.rank == 3 else TOTAL_VARIANCE_ONLY
    mistake = {1: ABSENT_PAIR_KIND_COUNTED, 2: WRONG_VARIANCES_MERGED, 3: PAIR_KIND_MISSED}[identification.rank]
    distractors = {
        total_option: total_mistake.with_reason("That would be so only if no two responses shared a level."),
        all_option: TERMS_ASSUMED_ESTIMABLE.with_reason("That takes two kinds of pair that share something."),
    }
    for name, option in single_options.items():
        shared = "both factors" if name == "residual" else f"the {name} only"
        distractors[option] = mistake.with_reason(
            f"That would be so if every correlated pair shared {shared}, and there were at least one."
        )
    del distractors[key]
    equations = [
        f"Pairs that share {kind} give the {' variance plus the '.join(scenario.pair_kinds[kind])} variance."
        for kind in scenario.list_pair_kinds(counts)
        if scenario.pair_kinds[kind]
    ]
    conclusion = {
        1: "The total is all that we have. The three patterns are the same matrix, so all three variances are confounded.",
        2: "That is two equations for three unknowns. They give one variance and the sum of the other two. Those two "
        "are confounded: moving variance from one to the other leaves every entry of $V$ as it was.",
        3: "That is three independent equations, so subtracting one from another gives each variance separately.",
    }[identification.rank]
    solution = fill_template(
        r"""Each entry of $V$ is the sum of the variances of what two responses share. So write one equation for the
        diagonal, and one for each kind of pair that occurs. This table has @kinds.

        The diagonal gives the total of the three variances. @equations A pair that shares nothing has covariance 0,
        which is no equation.

        @conclusion""",
        kinds=scenario.describe_pair_kinds(counts),
        equations=" ".join(equations),
        conclusion=conclusion,
    )
    return Problem(
        scenario.format_counts(counts),
        [
            Choice(
                "If the covariance matrix $V$ of these responses were known exactly, what would it determine?",
                key,
                distractors,
                ["List the kinds of pair that occur.", "Write an equation for each, and one for the diagonal of $V$."],
            )
        ],
        solution,
        parameters={"counts": counts, "variance_names": scenario.variance_names},
    )


@register_exercise("06-twins", "Find the twin", "B2", 3, core=False, section="6.2")
def build_twins(draw: SeededRandom) -> Problem:
    """Ask for another set of variances that gives the same V."""
    scenario, step = draw.choose_item(IDENTIFIABILITY_SCENARIOS), draw.next_integer(2, 5)
    counts = shuffle_table(draw, draw_table(draw, draw.choose_item(["replicated diagonal", "nested", "nested"])))
    design, variances = scenario.build_design(counts), np.array(draw.sample_items(range(16, 45), 3))
    V, signed_step = scenario.build_model(variances.tolist()).covariance_array(design), draw.choose_item([step, -step])
    shifts = {
        (1, -1, 0): WRONG_VARIANCES_MERGED,
        (1, 0, -1): WRONG_VARIANCES_MERGED,
        (0, 1, -1): WRONG_VARIANCES_MERGED,
        (1, 1, -2): TOTAL_VARIANCE_ONLY,
    }
    candidates = {
        tuple((variances + signed_step * np.array(shift)).tolist()): mistake for shift, mistake in shifts.items()
    }
    candidates[tuple((2 * variances).tolist())] = SAME_CORRELATIONS_AS_SAME_V
    (equivalent,) = (
        values for values in candidates if np.array_equal(scenario.build_model(values).covariance_array(design), V)
    )
    (kind,) = (kind for kind in scenario.list_pair_kinds(counts) if scenario.pair_kinds[kind])

    covariance = scenario.build_model(variances.tolist()).covariance(same=scenario.pair_kinds[kind])

    def explain_difference(values: Sequence[int]) -> str:
        if sum(values) != variances.sum():
            return f"It keeps the correlations, but the variance of one response becomes {sum(values)}."
        new_covariance = scenario.build_model(values).covariance(same=scenario.pair_kinds[kind])
        return f"It keeps the total, but changes the covariance from {covariance} to {new_covariance}."

    def format_variances(values: Sequence[int]) -> str:
        return ", ".join(f"{name} {value}" for name, value in zip(scenario.variance_names, values, strict=True))

    confounded = (
        scenario.factors
        if kind == "both factors"
        else [name for name in scenario.variance_names if name not in scenario.pair_kinds[kind]]
    )
    shared_terms = [str(variances[scenario.variance_names.index(name)]) for name in scenario.pair_kinds[kind]]
    solution = fill_template(
        r"""Two sets of variances give the same $V$ only if they agree on every entry, so list the different
        entries. In this table every pair shares either nothing or @kind. That leaves two nonzero values to match.

        $$\text{Variance of one response} = @variance_sum = @total$$

        $$\text{Covariance of a pair that shares @kind} = @covariance_sum$$

        Two equations cannot fix three variances. The @confounded variances appear only as a sum, so they are
        confounded, and one can gain what the other loses. The set "@twin" moves @step between them and keeps both
        values. No data from this design could tell it from the first set.""",
        kind=kind,
        variance_sum=" + ".join(map(str, variances)),
        total=variances.sum(),
        covariance_sum=" + ".join(shared_terms) + (f" = {covariance}" if len(shared_terms) > 1 else ""),
        confounded=join_words(confounded),
        twin=format_variances(equivalent),
        step=step,
    )
    return Problem(
        f"{scenario.format_counts(counts)}\n\nOne set of variances is: {format_variances(variances.tolist())}.",
        [
            Choice(
                "Which other set gives exactly the same covariance matrix $V$?",
                format_variances(equivalent),
                {
                    format_variances(values): mistake.with_reason(explain_difference(values))
                    for values, mistake in candidates.items()
                    if values != equivalent
                },
                [
                    "Which kinds of pair occur?",
                    "Find the different nonzero entries of $V$. The other set must match each.",
                ],
            )
        ],
        solution,
        parameters={"counts": counts, "variances": variances},
    )
