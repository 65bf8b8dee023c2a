"""Exercises that go between a model's equation and the covariances that it implies."""

from collections.abc import Mapping
from itertools import combinations, permutations, product

from xclass.bank.chapters.c04_incomplete_designs.mistakes import (
    COVARIATE_LEVEL_MISREAD,
    INTERACTION_MISJUDGED,
    SHARING_MISJUDGED,
)
from xclass.bank.chapters.c04_incomplete_designs.scenarios import (
    INCOMPLETE_SCENARIOS,
    IncompleteScenario,
    draw_counts,
    draw_variances,
)
from xclass.bank.common.crossed_factors import find_filled_cells
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_matrix, format_table, join_words
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice

ROW_TERM, COLUMN_TERM, CELL_TERM = TERMS = ("u_i", "v_j", "w_{ij}")


def _describe_subscripts(scenario: IncompleteScenario) -> str:
    return f"$Y_{{ijk}}$ is response $k$ for {scenario.row_factor} $i$ with {scenario.column_factor} $j$."


def _format_equation(terms: list[str]) -> str:
    return "$Y_{ijk} = " + " + ".join([r"\beta_0", *terms, r"\varepsilon_{ijk}"]) + "$"


@register_exercise(
    "04-choose-the-equation",
    "A model for a sparse table",
    "B2",
    3,
    topic="model from a design",
    replaces="04-which-model",
    section="4.7",
)
def build_choose_the_equation(draw: SeededRandom) -> Problem:
    """Ask for the equation that correlates the stated kinds of pair. The key is drawn after the options."""
    scenario, counts = (
        draw.choose_item(INCOMPLETE_SCENARIOS),
        draw_counts(draw, "11000 01100 00110 10011", (2, 3, 4, 5, 6)),
    )
    row_factor, column_factor = scenario.factors
    covariates = {
        "i": f"a rating that is given once to each {row_factor}",
        "j": f"a rating that is given once to each {column_factor}",
        "ijk": "a measure of workload that changes from one response to the next",
    }
    random_parts = draw.sample_items([part for size in (1, 2, 3) for part in combinations(TERMS, size)], 3)
    models = draw.sample_items(product(random_parts, draw.sample_items(covariates, 2)), 5)
    terms, subscripts = models[0]
    pair_kinds = {
        ROW_TERM: f"responses with the same {row_factor} and different {column_factor}s",
        COLUMN_TERM: f"responses with the same {column_factor} and different {row_factor}s",
    }
    requirements = [
        f"{kind.capitalize()} are {'correlated' if term in terms else 'uncorrelated'}."
        for term, kind in pair_kinds.items()
    ]
    requirements.append(
        f"The covariance of two responses in one cell {'exceeds' if CELL_TERM in terms else 'equals'} the sum of the "
        "covariances of those two kinds of pair."
    )

    def format_option(option_terms: tuple[str, ...], option_subscripts: str) -> str:
        return _format_equation([rf"\beta_1 x_{{{option_subscripts}}}", *option_terms])

    def find_mistake(option_terms: tuple[str, ...], option_subscripts: str) -> Mistake:
        for term, kind in pair_kinds.items():
            if term in terms and term not in option_terms:
                return SHARING_MISJUDGED.with_reason(f"It lacks ${term}$, so {kind} share nothing.")
            if term in option_terms and term not in terms:
                return SHARING_MISJUDGED.with_reason(f"Its ${term}$ correlates {kind}.")
        if option_terms != terms:
            return INTERACTION_MISJUDGED.with_reason(
                f"Without ${CELL_TERM}$, the same-cell covariance is just the sum of the other two."
                if CELL_TERM in terms
                else f"Its ${CELL_TERM}$ raises the same-cell covariance above the sum of the other two."
            )
        return COVARIATE_LEVEL_MISREAD.with_reason(
            f"Its random terms are right, but $x_{{{option_subscripts}}}$ would be {covariates[option_subscripts]}."
        )

    part = Choice(
        "Which model meets these requirements, and gives $x$ only the subscripts that it needs? Its random terms are "
        "independent, with mean 0 and positive variances.",
        format_option(terms, subscripts),
        {format_option(*model): find_mistake(*model) for model in models[1:]},
        [
            "Two responses share a term when they agree on all of its subscripts.",
            "Each requirement decides one random term.",
        ],
    )
    row_verdict, column_verdict, cell_verdict = ("is needed" if term in terms else "must be left out" for term in TERMS)
    solution = fill_template(
        r"""Two responses share a random term when they agree on all of its subscripts, and their covariance is the
        variance of what they share. So each requirement decides one term.

        A pair with only the @row_factor in common agrees on $i$ alone, and could share nothing but $u_i$. So $u_i$
        @row_verdict. Likewise a pair with only the @column_factor in common could share nothing but $v_j$, which
        @column_verdict. Two responses in one cell share every random effect:

        $$\text{Same-cell covariance} = @cell_covariance$$

        Only $w_{ij}$ can raise that above the sum of the other two covariances, so it @cell_verdict. The covariate is
        @covariate, and is written $x_{@subscripts}$. The empty cells change which pairs are observed, and not which
        terms belong in the model.""",
        row_factor=row_factor,
        column_factor=column_factor,
        row_verdict=row_verdict,
        column_verdict=column_verdict,
        cell_verdict=cell_verdict,
        cell_covariance=" + ".join(rf"\text{{Var}}({term})" for term in terms),
        covariate=covariates[subscripts],
        subscripts=subscripts,
    )
    prompt = (
        f"{scenario.format_counts(counts)}\n\n{_describe_subscripts(scenario)} An actuary wants a model with a fixed "
        f"slope for $x$, {covariates[subscripts]}, and with these marginal covariances.\n\n"
        + "\n".join(f"- {requirement}" for requirement in requirements)
    )
    return Problem(prompt, [part], solution, parameters={"factors": scenario.factors})


@register_exercise(
    "04-equation-to-matrix", "Choose the matrix", "B2", 3, topic="implied V", replaces="04-choose-v", section="4.4"
)
def build_equation_to_matrix(draw: SeededRandom) -> Problem:
    """Ask for V of four responses in three cells, under a model with two of `TERMS`. The key is drawn after the options."""
    scenario, (first_variance, second_variance, residual) = draw.choose_item(INCOMPLETE_SCENARIOS), draw_variances(draw)
    counts = draw_counts(draw, "11 01", [1])
    i, j = draw.choose_item(find_filled_cells(counts))
    counts[i][j] = 2
    design, (row_factor, column_factor) = scenario.build_design(counts), scenario.factors
    groups = dict(zip(TERMS, [row_factor, column_factor, f"{row_factor}:{column_factor}"], strict=True))
    variances, *wrong_variances = (
        dict(sorted(zip(terms, (first_variance, second_variance), strict=True)))
        for terms in draw.sample_items(permutations(TERMS, 2), 5)
    )

    def format_option(term_variances: Mapping[str, int]) -> str:
        formula = " + ".join(f"(1 | {groups[term]})" for term in term_variances)
        model = Model(formula, {groups[term]: value for term, value in term_variances.items()} | {"residual": residual})
        return f"${format_matrix(model.covariance_matrix(design))}$"

    cells = [design.cell(index) for index in range(design.n)]
    pair_labels = {
        (cells[first][0] == cells[second][0], cells[first][1] == cells[second][1]): f"{first + 1} and {second + 1}"
        for first, second in combinations(range(design.n), 2)
    }
    single_factor_pairs = {ROW_TERM: pair_labels[True, False], COLUMN_TERM: pair_labels[False, True]}

    def find_mistake(term_variances: Mapping[str, int]) -> Mistake:
        errors = [
            f"responses {pair} a covariance of {term_variances.get(term, 0)} in place of {variances.get(term, 0)}"
            for term, pair in single_factor_pairs.items()
            if term_variances.get(term) != variances.get(term)
        ]
        return SHARING_MISJUDGED.with_reason(f"It gives {join_words(errors)}.")

    def describe_sharing(term: str) -> str:
        if term in variances:
            return f"They share ${term}$, so their covariance is {variances[term]}."
        return f"The model has no term with the subscript ${term[-1]}$ alone, so their covariance is 0."

    part = Choice(
        "Which is the marginal covariance matrix of the four responses, in that order?",
        format_option(variances),
        {format_option(each): find_mistake(each) for each in wrong_variances},
        [
            "The diagonals all agree, so look at pairs.",
            f"Find a pair with only the {row_factor} in common, and one with only the {column_factor}.",
        ],
    )
    solution = fill_template(
        r"""Each entry of $V$ is the variance of the terms that two responses share, and they share a term when they
        agree on all of its subscripts. A response shares everything with itself, and responses @cell_pair, in one cell,
        share all but the residual.

        $$\text{Variance} = @first + @second + @residual = @total$$

        $$\text{Same-cell covariance} = @first + @second = @shared$$

        Every option has those entries, so the pairs with one label in common decide. Responses @row_pair have only the
        @row_factor in common. @row_sharing Responses @column_pair have only the @column_factor in common.
        @column_sharing A pair with no label in common has covariance 0.""",
        cell_pair=pair_labels[True, True],
        first=first_variance,
        second=second_variance,
        residual=residual,
        total=first_variance + second_variance + residual,
        shared=first_variance + second_variance,
        row_factor=row_factor,
        column_factor=column_factor,
        row_pair=single_factor_pairs[ROW_TERM],
        column_pair=single_factor_pairs[COLUMN_TERM],
        row_sharing=describe_sharing(ROW_TERM),
        column_sharing=describe_sharing(COLUMN_TERM),
    )
    listed_variances = [
        f"{value} for ${term}$" for term, value in (variances | {r"\varepsilon_{ijk}": residual}).items()
    ]
    prompt = (
        f"{scenario} {_describe_subscripts(scenario)} The model is {_format_equation(list(variances))}. Its random "
        f"terms are independent, with variances {join_words(listed_variances)}. Four responses have these labels.\n\n"
        + format_table(
            ["Response", row_factor.title(), column_factor.title()],
            [[str(index + 1), *cell] for index, cell in enumerate(cells)],
        )
    )
    return Problem(
        prompt, [part], solution, parameters={"counts": counts, "variances": variances, "residual": residual}
    )
