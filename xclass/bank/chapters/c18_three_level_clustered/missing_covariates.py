"""What a missing covariate removes from a three-level fit, and which fits remain comparable."""

from xclass.bank.chapters.c18_three_level_clustered.mistakes import (
    CRITERION_ACROSS_ROWS,
    DF_FROM_WRONG_LEVEL,
    DIFFERENT_ROWS_COMPARED,
    GROUP_AS_ONE_ROW,
    LEVEL_1_GAPS_IGNORED,
    LOST_GROUPS_MISJUDGED,
    LOST_ROWS_COUNTED_TWICE,
)
from xclass.bank.chapters.c18_three_level_clustered.scenarios import SCENARIOS
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table, join_words
from xclass.questions.number import Number
from xclass.questions.statements import Claim


@register_exercise("18-rows-left", "How many rows are left?", "B1", 1, section="18.5")
def build_rows_left(draw: SeededRandom) -> Problem:
    s = draw.choose_item(SCENARIOS)
    sizes, gaps = [draw.next_integer(5, 12) for _ in range(6)], [draw.next_integer(0, 2) for _ in range(6)]
    lost = sorted(draw.sample_items(range(6), 2))
    kept = [index for index in range(6) if index not in lost]
    kept_size, kept_gaps = sum(sizes[index] for index in kept), sum(gaps[index] for index in kept)
    key = kept_size - kept_gaps
    rows = [
        ["ABC"[i // 2], str(i + 1), "missing" if i in lost else str(draw.next_integer(1, 15)), sizes[i], gaps[i]]
        for i in range(6)
    ]
    header = [
        s.outer.capitalize(),
        s.inner.capitalize(),
        f"`{s.w}`",
        f"{s.row.capitalize()}s",
        f"Of those, `{s.x}` missing",
    ]
    return Problem(
        f"{s.describe_study()} Every response is recorded.\n\n{format_table(header, rows)}",
        [
            Number(
                f"How many {s.row}s are used by a fit that has `{s.x}` and `{s.w}` as covariates?",
                key,
                {
                    GROUP_AS_ONE_ROW: sum(sizes) - sum(gaps) - len(lost),
                    LEVEL_1_GAPS_IGNORED: kept_size,
                    LOST_ROWS_COUNTED_TWICE: kept_size - sum(gaps),
                },
                [
                    f"Each {s.row} carries its {s.inner}'s value of `{s.w}`.",
                    "Cross out whole lines of the table first.",
                ],
                exact=True,
            )
        ],
        f"A fit uses a row only if every variable in the model is present. `{s.w}` is a level 2 covariate, so a gap in it is a gap in all of "
        f"that {s.inner}'s rows. That removes {s.inner}s {lost[0] + 1} and {lost[1] + 1} entirely, and leaves "
        f"${' + '.join(str(sizes[index]) for index in kept)} = {kept_size}$ {s.row}s. Among those, "
        f"${' + '.join(str(gaps[index]) for index in kept)} = {kept_gaps}$ lack `{s.x}`. The fit uses ${kept_size} - {kept_gaps} = {key}$, "
        "and its likelihood is comparable only with other fits to exactly these rows.",
        parameters={"sizes": sizes, "gaps": gaps, "lost": lost},
    )


@register_exercise("18-comparable-fits", "Five fits and their rows", "B3", 3, topic="ML or REML", section="18.5")
def build_comparable_fits(draw: SeededRandom) -> Problem:
    s = draw.choose_item(SCENARIOS)
    outer_count, inner_size, row_size = draw.next_integer(20, 30), draw.next_integer(4, 6), draw.next_integer(5, 9)
    inner_count, row_count = outer_count * inner_size, outer_count * inner_size * row_size
    incomplete = draw.sample_items([s.x, s.w, s.z], draw.choose_item([1, 1, 2]))
    gaps = {name: draw.next_integer(2, 4) * (name in incomplete) for name in (s.x, s.w, s.z)}
    lost_rows = {s.x: gaps[s.x], s.w: gaps[s.w] * row_size, s.z: gaps[s.z] * inner_size * row_size}
    models = [[], [s.x], [s.x, s.w], [s.x, s.z], [s.x, s.w, s.z]]
    used = [row_count - sum(lost_rows[name] for name in model) for model in models]

    def get_changed_covariates(first: int, second: int) -> set[str]:
        return set(models[first - 1]) ^ set(models[second - 1])

    def compare_rows(first: int, second: int) -> tuple[bool, str]:
        changed = sorted(get_changed_covariates(first, second))
        if gapped := [f"`{name}`" for name in changed if gaps[name]]:
            return False, f"Only one of the two needs {join_words(gapped)}, so the gaps there give them different rows."
        return (
            True,
            f"They differ only in {join_words(f'`{name}`' for name in changed)}, with no gaps, so they use the same rows.",
        )

    # The claims on a test, a criterion and lost groups concern different covariates, so that none reveals another.
    tested = draw.choose_item([(1, 2), (2, 3), (2, 4), (3, 5), (4, 5)])
    ranked = draw.choose_item(
        pair
        for pair in [(3, 4), (1, 2), (3, 5), (4, 5)]
        if get_changed_covariates(*pair).isdisjoint(get_changed_covariates(*tested))
    )
    compared_covariates = get_changed_covariates(*tested) | get_changed_covariates(*ranked)
    menu = [
        Claim(
            f"Fits {join_words(tested)} give a valid likelihood ratio test.",
            *compare_rows(*tested),
            DIFFERENT_ROWS_COMPARED,
        ),
        Claim(
            f"It is valid to choose between fits {join_words(ranked)} by {draw.choose_item(['AIC', 'BIC'])}.",
            *compare_rows(*ranked),
            CRITERION_ACROSS_ROWS,
        ),
    ]
    stated_rows = draw.choose_item([used[4], row_count - sum(gaps.values()) if gaps[s.w] or gaps[s.z] else row_count])
    df = outer_count - gaps[s.z] - 2
    stated_df = draw.choose_item([df, df, outer_count - 2 + (not gaps[s.z]), used[3] - 3])
    menu += [
        Claim(
            f"Fit 5 uses {stated_rows} rows.",
            stated_rows == used[4],
            f"The gaps in `{s.x}`, `{s.w}` and `{s.z}` leave ${row_count} - {' - '.join(map(str, lost_rows.values()))} = {used[4]}$ rows.",
            GROUP_AS_ONE_ROW,
        ),
        Claim(
            f"In fit 4, nlme gives the t test of `{s.z}` {stated_df} degrees of freedom.",
            stated_df == df,
            f"It is a level 3 covariate, and the fit has {df + 2} {s.outer}s. The intercept and its coefficient leave {df}.",
            DF_FROM_WRONG_LEVEL,
        ),
    ]
    for number, name, noun, full_count in [(3, s.w, s.inner, inner_count), (4, s.z, s.outer, outer_count)]:
        if name in compared_covariates:
            continue
        count = full_count - gaps[name]
        menu.append(
            Claim(
                f"Fit {number} has data on all {full_count} {noun}s.",
                count == full_count,
                f"A group leaves a fit only when all its rows do. Fit {number} keeps {count} {noun}s.",
                LOST_GROUPS_MISJUDGED,
            )
        )
    gap_rows = [
        [f"`{name}`", f"{gaps[name]} {noun}s" if gaps[name] else "none"]
        for name, noun in ((s.x, s.row), (s.w, s.inner), (s.z, s.outer))
    ]
    fit_rows = [[str(number), f"`{s.response} ~ {' + '.join(model) or 1}`"] for number, model in enumerate(models, 1)]
    return Problem(
        f"{s.describe_study()} There are {outer_count} {s.outer}s, each with {inner_size} {s.inner}s, each with {row_size} {s.row}s. "
        f"{s.describe_covariates()} No {s.outer} has more than one of the omissions below.\n\n{format_table(['Covariate', 'Missing for'], gap_rows)}\n\n"
        f'Five models are fitted with `random = ~ 1 | {s.outer}/{s.inner}`, `method = "ML"` and `na.action = na.omit`.\n\n'
        + format_table(["Fit", "Fixed part"], fit_rows),
        [draw_statements(draw, menu, "Each fit drops the rows that lack one of its own covariates.")],
        f"Likelihoods, and so AIC and BIC too, are comparable only between fits to the same rows. The full data have "
        rf"${outer_count} \times {inner_size} \times {row_size} = {row_count}$ rows. A gap at level 1 costs one row, a gap at level 2 costs "
        f"{row_size}, and a gap at level 3 costs {inner_size * row_size}. So fits 1 to 5 use {join_words(used)} rows.",
        parameters={"scenario": s, "shape": (outer_count, inner_size, row_size), "gaps": gaps},
    )
