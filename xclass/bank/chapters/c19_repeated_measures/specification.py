"""Reading nlme calls: the matrix Z, and a mixed model beside a marginal one."""

from xclass.bank.chapters.c19_repeated_measures import mistakes
from xclass.bank.chapters.c19_repeated_measures.scenarios import TRIALS
from xclass.bank.common.booklet_comparisons import CRITERION_MISREAD
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.common.scenario_claims import draw_statements, list_opposite_claims
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block, format_matrix, format_table, join_words
from xclass.questions.statements import Claim

_FIXED_COUNT = 6  # two treatments by three conditions


@register_exercise(
    "19-choose-z", "Z for a random treatment effect", "B2", 3, topic="model from a design", section="19.3"
)
def build_choose_z(draw: SeededRandom) -> Problem:
    trial = draw.choose_item(TRIALS)
    levels = {trial.treatment: trial.treatments, trial.condition: trial.conditions}
    cells = [{trial.treatment: a, trial.condition: b} for a in trial.treatments for b in trial.conditions]
    rows = draw.sample_items(cells, 5)
    (factor, other), coding = draw.shuffle_items(levels), draw.choose_item(["first", "last", "none"])

    def format_z(name: str, reference: str) -> str:
        indicated = {"first": levels[name][1:], "last": levels[name][:-1], "none": levels[name]}[reference]
        ones = [] if reference == "none" else [1]
        return f"${format_matrix([[*ones, *(int(row[name] == level) for level in indicated)] for row in rows])}$"

    conflict = "but `- 1` removes the intercept" if coding == "none" else f"but the reference is the {coding} level"
    coding_reasons = {
        "first": f"It has a column of ones and no indicator for the first level, {conflict}.",
        "last": f"It has a column of ones and no indicator for the last level, {conflict}.",
        "none": "It has an indicator for every level and no column of ones, which needs `- 1` in the call.",
    }
    factor_mistake = mistakes.WRONG_FACTOR_IN_Z.with_reason(f"Its indicators are for `{other}`, which is only fixed.")
    codings = {
        name: None if name == coding else mistakes.WRONG_CODING_IN_Z.with_reason(reason)
        for name, reason in coding_reasons.items()
    }
    part = draw_crossed_choice(
        draw,
        f"Which is this {trial.subject}'s $Z_i$?",
        [{factor: None, other: factor_mistake}, codings],
        format_z,
        ["List the random effects of one subject. Each has a column.", "Then go down the table, one row at a time."],
    )
    random_part = f"~ {factor}{' - 1' if coding == 'none' else ''} | {trial.subject}"
    call = f"lme({trial.response} ~ {trial.treatment} * {trial.condition}, random = {random_part})"
    table = format_table(["Row", *levels], [[index, *row.values()] for index, row in enumerate(rows, 1)])
    references = {name: each[-1 if coding == "last" else 0] for name, each in levels.items()}
    if coding == "none":
        columns = f"The `- 1` removes the intercept, so there is an indicator for each of {join_words(levels[factor])}."
    else:
        columns = (
            f"An intercept is understood, so the first column is all ones. {references[factor]} is the reference and has no "
            f"column, which leaves an indicator for {join_words((level for level in levels[factor] if level != references[factor]), 'and one for')}."
        )
    return Problem(
        f"{trial.description} The model is\n\n{format_code_block(call)}\n\nThe reference levels, where one is needed, "
        f"are {join_words(references.values())}. Indicator columns are in alphabetical order. One {trial.subject} has a response missing, and these five rows remain.\n\n{table}",
        [part],
        "$Z_i$ has a row for each of the subject's responses and a column for each of its random effects. So it depends on "
        f"the `random` argument alone, and `{other}` and the interaction go only into $X_i$. {columns} An indicator is 1 in "
        "the rows that have its level, so follow the order of the table. The missing response removes a row and no column: "
        f"$D$ is {len(levels[factor])} by {len(levels[factor])} for every {trial.subject}.",
        {"call": call, "rows": rows, "levels": levels, "references": references},
    )


@register_exercise("19-marginal-rival", "A marginal rival", "B1", 3, topic="marginal model", section="19.9")
def build_marginal_rival(draw: SeededRandom) -> Problem:
    trial = draw.choose_item(TRIALS)
    has_treatment_effect = draw.choose_item([True, False])
    structure = draw.choose_item(["symmetric", "heterogeneous", "unstructured"])
    symmetry = f"correlation = corCompSymm(form = ~ 1 | {trial.subject})"
    arguments, marginal_count, marginal_entries = {
        "symmetric": ([symmetry], 2, "one variance and one correlation"),
        "heterogeneous": (
            [symmetry, f"weights = varIdent(form = ~ 1 | {trial.treatment})"],
            3,
            "a variance for each treatment and one correlation",
        ),
        "unstructured": (
            [
                f"correlation = corSymm(form = ~ 1 | {trial.subject})",
                f"weights = varIdent(form = ~ 1 | {trial.treatment} * {trial.condition})",
            ],
            21,
            "six variances and a correlation for each of the 15 pairs",
        ),
    }[structure]
    mixed_count, mixed_entries = (
        (4, "a random intercept, a correlated random treatment effect and one residual variance")
        if has_treatment_effect
        else (2, "a random intercept and one residual variance")
    )
    # Each extra parameter gains either clearly less or clearly more than the 1 that AIC requires.
    gain = draw.choose_item([draw.next_decimal(0.3, 0.7, 0.01), draw.next_decimal(1.4, 2.2, 0.01)])
    mixed_loglik = -float(draw.next_decimal(550, 750, 0.01))
    marginal_loglik = mixed_loglik + float(gain) * (marginal_count - mixed_count)
    mixed, marginal = draw.shuffle_items(["Model 1", "Model 2"])
    fixed_part = f"{trial.response} ~ {trial.treatment} * {trial.condition}"
    calls = {
        mixed: f"lme({fixed_part}, random = ~ {trial.treatment if has_treatment_effect else 1} | {trial.subject})",
        marginal: ",\n    ".join([f"gls({fixed_part}", *arguments]) + ")",
    }
    logliks, counts = {mixed: mixed_loglik, marginal: marginal_loglik}, {mixed: mixed_count, marginal: marginal_count}
    aics = {name: -2 * logliks[name] + 2 * (_FIXED_COUNT + counts[name]) for name in calls}
    aic_working = join_words(
        rf"$2 \times {-logliks[name]:.2f} + 2 \times ({_FIXED_COUNT} + {counts[name]}) = {aics[name]:.2f}$ for {name}"
        for name in sorted(calls)
    )
    is_nested = structure == "unstructured" or not has_treatment_effect
    nesting_reason = (
        "An unstructured matrix includes every other." if structure == "unstructured"
        else f"{mixed} can give three different correlations, and {marginal} has one." if has_treatment_effect
        else f"{mixed} gives equal variances and one positive correlation, which compound symmetry allows."
    )  # fmt: skip
    variance_template = "implies that the variance of a response {} the two treatments."
    variance_words = ("may differ between", "is the same under")
    correlation_template = f"implies that the correlation of two responses of one {trial.subject} {{}}."
    correlation_words = ("may differ from pair to pair", "is the same for every pair")
    mixed_reason = (
        "A treated response has an extra random effect, which changes its variance and its covariances."
        if has_treatment_effect
        else "Every response has the same random intercept and a residual of the same variance."
    )
    marginal_reason = f"{marginal} has {marginal_entries}."
    menu = [
        *list_opposite_claims(
            f"{marginal} has {{}} covariance parameters.",
            (str(marginal_count), str(draw.choose_item({2: [3], 3: [2, 4], 21: [15, 36]}[marginal_count]))),
            True,
            f"It has {marginal_entries}, which makes {marginal_count}.",
            mistakes.COVARIANCE_PARAMETERS_MISCOUNTED,
        ),
        Claim(
            f"{marginal} can reproduce every marginal covariance matrix that {mixed} can imply.",
            is_nested,
            nesting_reason,
            mistakes.NESTING_MISJUDGED,
        ),
        *list_opposite_claims(
            f"{mixed} {variance_template}",
            variance_words,
            has_treatment_effect,
            mixed_reason,
            mistakes.RESPONSE_SPREAD_MISJUDGED,
        ),
        *list_opposite_claims(
            f"{mixed} {correlation_template}",
            correlation_words,
            has_treatment_effect,
            mixed_reason,
            mistakes.MIXED_CORRELATIONS,
        ),
        *list_opposite_claims(
            f"{marginal} {variance_template}",
            variance_words,
            structure != "symmetric",
            marginal_reason,
            mistakes.MARGINAL_VARIANCES,
        ),
        *list_opposite_claims(
            f"{marginal} {correlation_template}",
            correlation_words,
            structure == "unstructured",
            marginal_reason,
            mistakes.MARGINAL_CORRELATIONS,
        ),
        *list_opposite_claims(
            f"{{}} gives an EBLUP for each {trial.subject}.",
            (mixed, marginal),
            True,
            f"Only {mixed}, fitted by `lme`, has random effects to predict.",
            mistakes.EBLUPS_WITHOUT_EFFECTS,
        ),
    ]
    if mixed_count != marginal_count:
        menu += list_opposite_claims(
            "AIC prefers {}.",
            (mixed, marginal),
            aics[mixed] < aics[marginal],
            f"AIC is {aic_working}, and smaller is better.",
            CRITERION_MISREAD,
        )
    listing = "\n\n".join(f"{name}: logLik {logliks[name]:.2f}\n{calls[name]}" for name in sorted(calls))
    return Problem(
        f"{trial.description} That makes six responses for each {trial.subject}. Two models are fitted by REML."
        f"\n\n{format_code_block(listing)}",
        [draw_statements(draw, menu, "For each model, write down the distinct entries of one subject's $V_i$.")],
        f"Translate each call into the covariance matrix of one {trial.subject}'s six responses. {mixed} is a mixed model, with "
        f"{mixed_entries}, so it has {mixed_count} covariance parameters. {marginal} is fitted by `gls`, so it is a marginal "
        f"model. It has {marginal_entries}, or {marginal_count} parameters. Both have the same six fixed coefficients, so their "
        "REML fits can be compared.",
        {"has_treatment_effect": has_treatment_effect, "structure": structure, "logliks": logliks, "mixed": mixed},
    )
