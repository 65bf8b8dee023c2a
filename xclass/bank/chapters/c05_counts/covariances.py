"""Exercises on the covariance of two counts."""

from itertools import product
from math import exp, expm1

import sympy as sp

from xclass.bank.chapters.c05_counts.mistakes import (
    COUNT_PAIRED_WITH_ITSELF,
    GAUSSIAN_FORMULA_USED,
    HALF_VARIANCE_OMITTED,
    LINK_NOT_INVERTED,
    MEAN_OR_VARIANCE_IGNORED,
    MINUS_ONE_OMITTED,
    NO_SHARED_EFFECT,
    NOISE_OMITTED,
    NOISE_SHARED,
    ONE_MEAN_SQUARED,
    PAIRS_COUNTED_ONCE,
    TOTAL_FOR_SHARED,
    VARIANCE_NOT_HALVED,
    WRONG_EFFECTS_SHARED,
)
from xclass.bank.chapters.c05_counts.scenarios import (
    COUNT_SCENARIOS,
    POISSON_ASSUMPTION,
    build_poisson_model,
    describe_model,
    draw_variances,
    list_covariances,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.solution_template import fill_template
from xclass.bank.common.symbolic_designs import draw_symbolic_pair
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_number
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.expression import Expression
from xclass.questions.grids import Click
from xclass.questions.matching import Matching
from xclass.questions.number import Number


@register_exercise("05-match-the-pairs", "A formula for each pair", "B2", 1, core=False, section="5.6")
def build_match_the_pairs(draw: SeededRandom) -> Problem:
    """Ask for the covariance formula of each kind of pair."""
    (response, factor_a, factor_b), (variance_a, variance_b) = draw.choose_item(COUNT_SCENARIOS), draw_variances(draw)
    covariance_a, covariance_b, cell_covariance = (
        rf"$\mu^2 (e^{{{format_number(shared)}}} - 1)$" for shared in (variance_a, variance_b, variance_a + variance_b)
    )
    variance = rf"$\mu + \mu^2 (e^{{{format_number(variance_a + variance_b)}}} - 1)$"
    pair_a, cell_pair = (
        f"Two counts that share the {factor_a} only",
        f"Two distinct counts that share the {factor_a} and the {factor_b}",
    )
    self_pair = "A count with itself"
    pairs = {
        pair_a: covariance_a,
        f"Two counts that share the {factor_b} only": covariance_b,
        cell_pair: cell_covariance,
        self_pair: variance,
    }
    solution = fill_template(
        r"""Two distinct counts are independent given the effects, so they covary exactly as their rates do:
        $\mu^2(e^S - 1)$, where $S$ adds the variances of the effects in both.

        Sharing the @factor_a only gives $S = @variance_a$, and sharing the @factor_b only gives $S = @variance_b$.
        Sharing both gives $S = @variance_a + @variance_b = @total$.

        A count paired with itself also has $S = @total$, but it shares its own Poisson variation too, which adds
        $\mu$. That is its variance. The bare @variance_a is left over: it is the covariance of two *log rates*, and
        not of the counts.""",
        factor_a=factor_a,
        variance_a=variance_a,
        factor_b=factor_b,
        variance_b=variance_b,
        total=variance_a + variance_b,
    )
    return Problem(
        rf"{describe_model(response, factor_a, factor_b, variance_a, variance_b)} Every count has marginal mean $\mu$.",
        [
            Matching(
                "Match each pair to its covariance.",
                pairs,
                {
                    TOTAL_FOR_SHARED: {pair_a: cell_covariance},
                    NOISE_SHARED: {cell_pair: variance},
                    NOISE_OMITTED: {self_pair: cell_covariance},
                    GAUSSIAN_FORMULA_USED: {pair_a: f"${format_number(variance_a)}$"},
                },
                ["The exponent is the variance of the shared effects.", "Which pair also shares its Poisson noise?"],
            )
        ],
        solution,
    )


@register_exercise("05-covariance", "From the fixed part to a covariance", "B2", 2, core=False, section="5.5")
def build_covariance(draw: SeededRandom) -> Problem:
    """Ask for the marginal mean and two covariances, given the linear predictor."""
    (response, factor_a, factor_b), (variance_a, variance_b), eta = (
        draw.choose_item(COUNT_SCENARIOS),
        draw_variances(draw),
        draw.next_decimal(0.5, 1.6, 0.1),
    )
    model = build_poisson_model(variance_a, variance_b)
    mu = float(model.mean(eta=eta))
    covariance_a, cell_covariance = (float(model.covariance(same=same, eta=eta)) for same in ("a", ("a", "b")))
    half_variance = (variance_a + variance_b) / 2
    mean_part = Number(
        "What is the marginal mean of a count?",
        mu,
        {
            HALF_VARIANCE_OMITTED: exp(eta),
            VARIANCE_NOT_HALVED: exp(eta + variance_a + variance_b),
            LINK_NOT_INVERTED: eta + half_variance,
        },
        ["Add the two variances to get $T$.", r"The mean is $e^{\eta + T/2}$."],
        alternatives=list_rounded_results(
            lambda carry: exp(carry(eta + half_variance)),
            lambda carry: carry(exp(eta)) * carry(exp(half_variance)),
        ),
    )
    solution = fill_template(
        r"""We are given the fixed part and asked for marginal moments. The total variance $T$ goes into the mean,
        $\mu = e^{\eta + T/2}$. Only the shared variance $S$ goes into the bracket of the covariance, $\mu^2(e^S -
        1)$.

        $$\text{Total: } T = @variance_a + @variance_b = @total$$

        $$\text{(a)} \quad \mu = e^{@eta + @total/2} = @mu$$

        In (b) the two counts share the @factor_a, so $S = @variance_a$. In (c) they share both effects, so $S = T$.

        $$\text{(b)} \quad \text{Cov} = @mu^2 \times (e^{@variance_a} - 1) \approx @covariance_a$$

        $$\text{(c)} \quad \text{Cov} = @mu^2 \times (e^{@total} - 1) \approx @cell_covariance$$

        The more two counts share, the more they move together. Even in (c) they are two counts, each with its own
        Poisson variation, so $\mu$ is not added as it would be for a variance.""",
        variance_a=variance_a,
        variance_b=variance_b,
        total=variance_a + variance_b,
        eta=eta,
        mu=mu,
        factor_a=factor_a,
        covariance_a=covariance_a,
        cell_covariance=cell_covariance,
    )
    return Problem(
        rf"{describe_model(response, factor_a, factor_b, variance_a, variance_b)} The fixed part of the log rate is "
        rf"$\eta = {format_number(eta)}$ for every count.",
        [
            mean_part,
            Number(
                f"What is the covariance of two counts that share the {factor_a} but not the {factor_b}?",
                covariance_a,
                {
                    TOTAL_FOR_SHARED: cell_covariance,
                    MINUS_ONE_OMITTED: covariance_a + mu**2,
                    GAUSSIAN_FORMULA_USED: variance_a,
                    HALF_VARIANCE_OMITTED: exp(2 * eta) * expm1(variance_a),
                },
                ["Find $S$, the variance of what they share.", r"The covariance is $\mu_1 \mu_2 (e^S - 1)$."],
                follows=[mean_part],
                rule=lambda answer: list_covariances(answer, answer, variance_a),
            ),
            Number(
                "What is the covariance of two distinct counts that share both?",
                cell_covariance,
                {
                    NOISE_SHARED: cell_covariance + mu,
                    MINUS_ONE_OMITTED: cell_covariance + mu**2,
                    GAUSSIAN_FORMULA_USED: variance_a + variance_b,
                    WRONG_EFFECTS_SHARED: covariance_a,
                },
                ["These two have the very same rate.", "Now $S$ has both variances in it."],
                follows=[mean_part],
                rule=lambda answer: list_covariances(answer, answer, variance_a + variance_b),
            ),
        ],
        solution,
        parameters={"variance_a": variance_a, "variance_b": variance_b, "eta": eta},
    )


@register_exercise("05-in-symbols", "Nested counts, in symbols", "B2", 2, core=False, section="5.5")
def build_in_symbols(draw: SeededRandom) -> Problem:
    """Ask for the covariance of two nested counts as a formula."""
    symbols = a, b, m, n = sp.symbols("a b m n", positive=True)
    model = Model("(1 | office/adjuster)", variances={"office": a, "adjuster": b}, family="poisson")
    same, pair = draw.choose_item(
        [("office", "different adjusters in the same office"), ("adjuster", "the same adjuster")]
    )
    shared, wrong_exponents = (a, {TOTAL_FOR_SHARED: a + b}) if same == "office" else (a + b, {WRONG_EFFECTS_SHARED: b})
    key = sp.powsimp(model.covariance(same=same, eta=(sp.log(m) - (a + b) / 2, sp.log(n) - (a + b) / 2)))
    mistakes = {
        MINUS_ONE_OMITTED: m * n * sp.exp(shared),
        ONE_MEAN_SQUARED: m**2 * (sp.exp(shared) - 1),
        GAUSSIAN_FORMULA_USED: shared,
    }
    return Problem(
        f"Counts of errors per claim file {POISSON_ASSUMPTION}. Adjusters are nested in offices. "
        f"The independent normal random intercepts "
        "have variance $a$ for offices and $b$ for adjusters within an office. Two files have marginal means $m$ and "
        "$n$.",
        [
            Expression(
                f"Write the covariance of their counts, if they were handled by {pair}.",
                key,
                mistakes | {mistake: m * n * (sp.exp(exponent) - 1) for mistake, exponent in wrong_exponents.items()},
                ["An adjuster belongs to one office. Which effects are in both?", r"Use $\mu_1 \mu_2 (e^S - 1)$."],
                symbols=symbols,
            )
        ],
        f"Nesting only decides what is shared. Files handled by {pair} share effects with variance $S = {shared}$, so "
        f"the covariance is $mn(e^{{{shared}}} - 1)$. The means are marginal, so they already hold the half-variance.",
        parameters={"same": same},
    )


@register_exercise("05-strongest-link", "The largest covariance", "B2", 2, core=False, section="5.8")
def build_strongest_link(draw: SeededRandom) -> Problem:
    """Ask for the cell whose count has the largest covariance with a given cell."""
    (variance_a, variance_b), exposures = draw_variances(draw), draw.sample_items(range(100, 1000, 50), 9)
    rows, columns = ["North", "Central", "South"], ["Y1", "Y2", "Y3"]
    model, exposure_by_cell = (
        build_poisson_model(variance_a, variance_b),
        dict(zip(product(range(3), repeat=2), exposures, strict=True)),
    )
    row_multiplier, column_multiplier = (
        float(model.covariance(same=same, eta=0) / model.mean(eta=0) ** 2) for same in "ab"
    )
    weights = {
        (i, j): exposure_by_cell[i, j] * (column_multiplier if i else row_multiplier)
        for i, j in [(0, 1), (0, 2), (1, 0), (2, 0)]
    }
    *_, second_largest, largest = sorted(weights, key=lambda cell: weights[cell])
    draw.require(weights[largest] > 1.1 * weights[second_largest] and exposure_by_cell[largest] < max(exposures))

    def evaluate_answer(i: int, j: int) -> bool | Mistake:
        if (i, j) == largest:
            return True
        if (i, j) in weights:
            return MEAN_OR_VARIANCE_IGNORED
        return COUNT_PAIRED_WITH_ITSELF if (i, j) == (0, 0) else NO_SHARED_EFFECT

    products = "\n".join(
        rf"- {rows[i]}, {columns[j]}: ${exposure_by_cell[i, j]} \times (e^{{{format_number(variance_b if i else variance_a)}}} - 1) "
        f"= {format_number(weight)}$"
        for (i, j), weight in weights.items()
    )
    solution = fill_template(
        r"""The covariance of two counts is $\mu_1 \mu_2 (e^S - 1)$, so it depends on their sizes as well as on what
        they share. Here $\mu_1$, for North in Y1, is the same in every comparison. The offset makes $\mu_2$
        proportional to exposure. So it is enough to compare exposure times $e^S - 1$.

        A cell in another territory and another year has $S = 0$ and covariance 0, however large its exposure. That
        leaves four. The two in North's row share the territory, with $S = @variance_a$, and the two in Y1's column
        share the year, with $S = @variance_b$.

        @products

        The largest is @cell. Neither the exposure nor the shared variance settles it alone.""",
        variance_a=variance_a,
        variance_b=variance_b,
        products=products,
        cell=f"{rows[largest[0]]} in {columns[largest[1]]}",
    )
    return Problem(
        f"{describe_model('Claim counts', 'territory', 'year', variance_a, variance_b)} The fixed part is an intercept "
        f"and an offset of log "
        "exposure. The table shows the exposure in car-years, with territories down and years across.",
        [
            Click(
                "Which other cell's count has the largest covariance with the count for North in Y1?",
                rows,
                columns,
                [exposures[:3], exposures[3:6], exposures[6:]],
                evaluate_answer,
                ["Only four cells share an effect with it.", "For each, multiply its exposure by $e^S - 1$."],
            )
        ],
        solution,
        parameters={"variance_a": variance_a, "variance_b": variance_b, "exposures": exposures},
    )


@register_exercise("05-unequal-means", "Two counts, two means", "B2", 3, core=False, section="5.5")
def build_unequal_means(draw: SeededRandom, single_option: bool = False) -> Problem:
    """Ask for the covariance of two counts with different means. `single_option` is passed to the `Range`."""
    (response, factor_a, factor_b), (variance_a, variance_b) = draw.choose_item(COUNT_SCENARIOS), draw_variances(draw)
    intercept, slope = draw.next_decimal(0.3, 1.2, 0.1), draw.next_decimal(0.3, 0.8, 0.1)
    model, eta = build_poisson_model(variance_a, variance_b), (intercept, intercept + slope)
    low_mean, high_mean = (float(model.mean(eta=predictor)) for predictor in eta)
    key, half_variance = float(model.covariance(same="b", eta=eta)), (variance_a + variance_b) / 2
    solution = fill_template(
        r"""The covariance of two distinct counts is $\mu_1 \mu_2 (e^S - 1)$. Their values of $w$ differ, so there
        are two marginal means to find, each $e^{\eta + T/2}$. A mean averages over *both* effects, whatever the
        pair shares.

        $$\text{Total: } T = @variance_a + @variance_b = @total$$

        $$\text{At } w = 0\text{: } \mu_1 = e^{@intercept + @total/2} = @low_mean$$

        $$\text{At } w = 1\text{: } \mu_2 = e^{@intercept + @slope + @total/2} = @high_mean$$

        Only the @factor_b is in both counts, so $S = @variance_b$.

        $$\text{Covariance} = @low_mean \times @high_mean \times (e^{@variance_b} - 1) \approx @key$$

        Unlike that of a linear mixed model, this covariance moves with the fixed part. The effects multiply the
        rate, so a larger count has more at stake in the @factor_b that the two share.""",
        variance_a=variance_a,
        variance_b=variance_b,
        total=variance_a + variance_b,
        intercept=intercept,
        low_mean=low_mean,
        slope=slope,
        high_mean=high_mean,
        factor_b=factor_b,
        key=key,
    )
    return Problem(
        f"{describe_model(response, factor_a, factor_b, variance_a, variance_b)} The fixed part of the log rate is "
        f"${format_number(intercept)} + {format_number(slope)}\\,w$. Two counts share the {factor_b} but not the "
        f"{factor_a}. One has $w = 0$ and the other has $w = 1$.",
        [
            Range(
                "Calculate their covariance.",
                key,
                {
                    ONE_MEAN_SQUARED: key * low_mean / high_mean,
                    HALF_VARIANCE_OMITTED: key / exp(variance_a + variance_b),
                    TOTAL_FOR_SHARED: low_mean * high_mean * expm1(variance_a + variance_b),
                    MINUS_ONE_OMITTED: key + low_mean * high_mean,
                    GAUSSIAN_FORMULA_USED: variance_b,
                },
                [
                    "Find each marginal mean, using both variances.",
                    "Multiply the two means by $e^S - 1$. Keep four decimals in $e^S$.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: (
                        carry(exp(carry(eta[0] + half_variance)))
                        * carry(exp(carry(eta[1] + half_variance)))
                        * (carry(exp(variance_b)) - 1)
                    )
                ),
                single_option=single_option,
                remark="Check that each mean has half of both variances in its exponent, and that the bracket has only one.",
            )
        ],
        solution,
        parameters={"variance_a": variance_a, "variance_b": variance_b, "intercept": intercept, "slope": slope},
    )


@register_exercise(
    "05-two-means", "Two counts, two means", "B2", 3, core=False, replaces="05-unequal-means", section="5.5"
)
def build_two_means(draw: SeededRandom) -> Problem:
    """Ask the same with numbers for which rounding cannot change the range."""
    return build_unequal_means(draw, single_option=True)


@register_exercise(
    "05-moments-in-symbols", "Two counts, in symbols", "B2", 2, core=False, replaces="05-in-symbols", section="5.6"
)
def build_moments_in_symbols(draw: SeededRandom) -> Problem:
    """Ask for the covariance or the correlation of two counts, or the variance of their sum, as a formula."""
    pair, quantity = draw_symbolic_pair(draw), draw.choose_item(["from means", "from medians", "correlation", "sum"])
    m, n = sp.symbols("m n", positive=True)
    total, shared = pair.total_variance, Model(pair.formula, pair.variances).covariance(same=pair.same)
    model, symbols = Model(pair.formula, pair.variances, family="poisson"), [*pair.variances.values(), m]
    if quantity.startswith("from"):
        symbols.append(n)
    eta = [sp.log(value) - (0 if quantity == "from medians" else total / 2) for value in (m, n if n in symbols else m)]
    covariance, variance = sp.powsimp(model.covariance(same=pair.same, eta=tuple(eta))), m + m**2 * (sp.exp(total) - 1)
    misread_covariance = covariance * (sp.exp(pair.misread_variance) - 1) / (sp.exp(shared) - 1)
    bracket, total_bracket = f"(e^{{{shared}}} - 1)", f"(e^{{{total}}} - 1)"
    if quantity == "from means":
        given, target, key = "have marginal means $m$ and $n$", "the covariance of their counts", covariance
        mistakes = {
            WRONG_EFFECTS_SHARED: misread_covariance,
            MINUS_ONE_OMITTED: key + m * n,
            ONE_MEAN_SQUARED: key * m / n,
        }
        working = rf"The means are marginal, so they already hold the half-variance. $$\text{{Cov}} = mn\,{bracket}$$"
    elif quantity == "from medians":
        given = "would have expected counts $m$ and $n$ if every random effect were zero"
        target, key = "the marginal covariance of their counts", covariance
        mistakes = {
            WRONG_EFFECTS_SHARED: misread_covariance,
            HALF_VARIANCE_OMITTED: key / sp.exp(total),
            VARIANCE_NOT_HALVED: key * sp.exp(total),
        }
        working = (
            "Here $m$ and $n$ are median rates. Each marginal mean is larger by the factor $e^{T/2}$, so their product is "
            rf"$mn\,e^T$. $$\text{{Cov}} = mn\,e^{{{total}}}\,{bracket}$$"
        )
    elif quantity == "correlation":
        given, target, key = "each have marginal mean $m$", "the correlation of their counts", covariance / variance
        mistakes = {WRONG_EFFECTS_SHARED: misread_covariance / variance, GAUSSIAN_FORMULA_USED: shared / total}
        if shared != total:  # otherwise this mistake also gives 1
            mistakes[NOISE_OMITTED] = covariance / (variance - m)
        working = (
            r"The two have the same variance, $\mu + \mu^2(e^T - 1)$, so divide the covariance by it. "
            rf"$$\text{{Corr}} = \frac{{m^2\,{bracket}}}{{m + m^2\,{total_bracket}}}$$"
        )
    else:
        given, target = "each have marginal mean $m$", "the marginal variance of the sum of their counts"
        key = 2 * variance + 2 * covariance
        mistakes = {
            WRONG_EFFECTS_SHARED: 2 * variance + 2 * misread_covariance,
            NOISE_OMITTED: key - 2 * m,
            PAIRS_COUNTED_ONCE: key - covariance,
        }
        working = (
            r"The sum has two variances, each $\mu + \mu^2(e^T - 1)$, and twice the covariance. "
            rf"$$\text{{Var}}(Y_1 + Y_2) = 2m + 2m^2\,{total_bracket} + 2m^2\,{bracket}$$"
        )
    part = Expression(
        f"Write {target}.",
        key,
        mistakes,
        [
            "Write down the total variance $T$ and the shared variance $S$.",
            r"The covariance is $\mu_1 \mu_2 (e^S - 1)$.",
        ],
        symbols,
    )
    solution = fill_template(
        r"""Two distinct counts have covariance $\mu_1\mu_2(e^S - 1)$, whether the design is nested or crossed. The design
        decides only what is shared. Files with @pair share @effects, so $S = @shared$. The total variance has every
        effect in it, shared or not: $T = @total$.

        @working""",
        pair=pair.description,
        effects=pair.shared_effects,
        shared=str(shared),
        total=str(total),
        working=working.replace(" $$", "\n\n$$"),
    )
    prompt = (
        f"Counts of errors per claim file {POISSON_ASSUMPTION}. {pair.design} They are independent and normal. Two files "
        f"with {pair.description} {given}."
    )
    return Problem(prompt, [part], solution, parameters={"pair": pair, "quantity": quantity})
