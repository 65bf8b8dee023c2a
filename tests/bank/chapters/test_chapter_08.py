"""Chapter 8's worked examples, and the keys of its multiple-choice parts, each checked by a second route."""

import re

import numpy as np
import pytest
import sympy as sp
from helpers.bank import list_variants
from helpers.scenario_claims import assert_claims_recomputed

import xclass as xc
from xclass.formatting import format_matrix
from xclass.views.chapters import writing_the_model as show


def parse_equations(text):
    """Return each LaTeX equation as a symbol and a sympy sum. A symbol's name ends with its subscript."""

    def parse_symbol(latex):
        return sp.Symbol(re.sub(r"[\\{}\s]", "", latex))

    return {
        parse_symbol(left): sum(sp.prod(map(parse_symbol, term.split(r"\,"))) for term in right.split(" + "))
        for left, right in re.findall(r"([Yb]_\{[^}]*\}) = (.*?)(?=\$| \\\\|\\end)", text)
    }


def expand_levels(system):
    (total,) = [right for left, right in system.items() if left.name[0] == "Y"]
    return sp.expand(total.xreplace(system).xreplace(system))


def has_terms_at_their_levels(system):
    """Return whether every symbol but a β or b has exactly the subscripts of its equation."""

    def get_subscripts(symbol):
        return set(symbol.name.split("_")[1]) & set("ijk")

    return all(
        get_subscripts(symbol) == get_subscripts(left)
        for left, right in system.items()
        for symbol in right.free_symbols
        if symbol.name[0] != "b"
    )


def assert_only_key_passes(exercise, predicate):
    (part,) = exercise.parts
    assert len(part.options) == 5
    assert [option for option in part.options if predicate(option)] == [part.right]


def test_the_worked_example_has_the_stated_matrices_and_counts():
    shops = xc.Model("days ~ x * w + (x | shop)")
    matrices = shops.matrices(at={"x": [1, 4, 6], "w": 1})
    assert matrices.X.tolist() == [[1, 1, 1, 1], [1, 4, 1, 4], [1, 6, 1, 6]]
    assert matrices.Z.tolist() == [[1, 1], [1, 4], [1, 6]]
    assert float((matrices.X * sp.Matrix([10, 2, -3, -0.5]))[1]) == 13
    assert float((matrices.Z * sp.Matrix([1, 0.25]))[1]) == 2
    assert shops.parameters().total == matrices.X.cols + len(matrices.D.free_symbols | matrices.R.free_symbols) == 8
    assert shops.sizes(200, groups={"shop": 40})["Z"] == (200, 80)
    assert xc.Model("(x | office) + (1 | office:adjuster)").parameters().covariance == 5


@pytest.mark.parametrize(("center", "variance", "covariance"), [(0, 9, -1), (4, 5, 0), (8, 9, 1)])
def test_the_explorer_shows_the_centered_d(center, variance, covariance):
    explorer = show.explore_centering()
    explorer.controls["center"].value = center
    assert rf"{variance} & {covariance} \\ {covariance} & 0.25" in explorer.caption
    assert f"fixed intercept is {10 + 2 * center} " in explorer.caption


@pytest.mark.parametrize("exercise_id", ["08-combine", "08-combine-levels"])
def test_one_combined_equation_is_the_levels_multiplied_out(exercise_id):
    for exercise, _ in list_variants(exercise_id):
        target = expand_levels(parse_equations(exercise.prompt.split("**(A)**")[0]))
        assert_only_key_passes(exercise, lambda option, target=target: expand_levels(parse_equations(option)) == target)


@pytest.mark.parametrize("name", ["split", "split-equation", "third-level"])
def test_one_set_of_levels_both_adds_up_and_keeps_its_levels(name):
    ambiguous_count = 0
    for exercise, _ in list_variants(f"08-{name}"):
        combined, *lower = re.findall(r"\$\$.*?\$\$", exercise.prompt)
        systems = {option: parse_equations("".join(lower) + option) for option in exercise.parts[0].options}
        equivalent = [
            option
            for option, system in systems.items()
            if expand_levels(system) == expand_levels(parse_equations(combined))
        ]
        assert_only_key_passes(
            exercise, [option for option in equivalent if has_terms_at_their_levels(systems[option])].__contains__
        )
        ambiguous_count += len(equivalent) > 1
    assert ambiguous_count or name == "third-level"


def test_the_keyed_equation_has_the_slope_that_the_scenario_describes():
    for exercise, _ in list_variants("08-story-to-equation"):
        belief = exercise.prompt.split("Its slope")[1].split(".")[0]
        slope = (
            r"\beta_1"
            + (r" + \beta_3\,w_j" if "depends on" in belief else "")
            + (" + u_1j" if "at random" in belief else "")
        )
        levels = r"$Y_{ij} = b_0j + b_1j\,x_ij + \varepsilon_ij$ $b_{0j} = \beta_0 + \beta_2\,w_j + u_0j$ $b_{1j} = "
        target = expand_levels(parse_equations(f"{levels}{slope}$"))
        assert_only_key_passes(exercise, lambda option, target=target: expand_levels(parse_equations(option)) == target)


def test_the_aliased_column_is_the_linear_one():
    for exercise, p in list_variants("08-aliased-column"):
        assert ("**not**" in exercise.parts[0].question) != p.asks_for_aliased
        assert_only_key_passes(
            exercise,
            lambda option, p=p: (
                bool(re.search("square|product|more than|0 for any other", option)) != p.asks_for_aliased
            ),
        )


def test_z_has_ones_and_the_covariate_of_the_random_slope():
    for exercise, p in list_variants("08-matrices"):
        assert exercise.parts[1].right == f"${format_matrix([[1, value] for value in getattr(p, p.slope)])}$"


def list_multiplied_covariates(equation, letter):
    """Return the covariates that each coefficient starting with `letter` multiplies, such as "", "x" or "wx"."""
    terms = sp.Add.make_args(expand_levels(parse_equations(equation)))
    factors = [sorted(symbol.name[0] for symbol in term.free_symbols if "eps" not in symbol.name) for term in terms]
    return sorted("".join(names).replace(letter, "") for names in factors if letter in names)


def test_the_keyed_equation_has_both_slopes_that_the_scenario_describes():
    for exercise, _ in list_variants("08-choose-the-equation"):
        beliefs = dict(re.findall(r"The slope on \$(.)\$ (.*)", exercise.prompt))
        fixed = ["", "x", "v", "w", *("".join(sorted(f"{name}w")) for name in "xv" if "depends on" in beliefs[name])]
        random = ["", *(name for name in "xv" if "at random" in beliefs[name])]
        expected = [sorted(fixed), sorted(random)]
        assert_only_key_passes(
            exercise,
            lambda option, expected=expected: [list_multiplied_covariates(option, c) for c in "bu"] == expected,
        )


def test_the_keyed_equation_has_the_design_matrices_of_the_call():
    primes = {"x": 2, "v": 3, "w": 5}
    for exercise, _ in list_variants("08-call-to-equation"):
        fixed, random = re.search(r"lme\((.*), random = ~ (.*) \|", exercise.prompt).groups()
        matrices = xc.Model(f"{fixed} + ({random} | g)").matrices(at={name: [value] for name, value in primes.items()})
        expected = [sorted(matrices.X), sorted(matrices.Z)]

        def list_columns(option):
            by_letter = [list_multiplied_covariates(option, letter) for letter in "bu"]
            return [sorted(sp.prod(map(primes.get, names)) for names in each) for each in by_letter]

        assert_only_key_passes(exercise, lambda option, expected=expected: list_columns(option) == expected)


def test_the_keyed_call_has_the_interaction_slopes_and_d_of_the_scenario():
    for exercise, _ in list_variants("08-story-to-call"):
        interaction = ":".join(re.search(r"effect of `(\w+)` depends on `(\w+)`", exercise.prompt).groups())
        slopes = " + ".join(re.findall(r"`(\w+)`", exercise.prompt.split("random intercept")[1]))
        expected = (interaction, slopes, "uncorrelated" in exercise.prompt)

        def parse_call(option):
            return *re.search(r"(\S+), random = .*~ (.*?)(?: \||\))", option).groups(), "pdDiag" in option

        assert_only_key_passes(exercise, lambda option, expected=expected: parse_call(option) == expected)


def test_the_keyed_levels_put_exactly_the_changing_columns_at_level_1():
    for exercise, p in list_variants("08-longitudinal-levels"):
        varying = {name for name, column in p.columns.items() if np.ptp(np.reshape(column, (2, 3)), axis=1).any()}
        expected = (varying | {"year"}, "depends on `urban`" in exercise.prompt)

        def parse_levels(option):
            first, second = option.split("Level 2")
            return set(re.findall(r"text\{(\w+)\}", first)), "urban" in second.partition("b_{1i} =")[2]

        assert_only_key_passes(exercise, lambda option, expected=expected: parse_levels(option) == expected)


def test_a_slope_is_sensible_only_if_each_of_its_covariates_varies_within_the_factor():
    for exercise, p in list_variants("08-sensible-term"):
        # Two rows for each of two inner clusters in each of two outer clusters.
        columns = dict(zip(p.covariates, [np.arange(8) // size for size in (1, 2, 4)], strict=True))
        row_counts = dict(zip(p.factors, (2, 4), strict=True))

        def is_sensible(option, columns=columns, row_counts=row_counts):
            rows = slice(row_counts[option.split()[-1]])
            return all(np.ptp(column[rows]) for name, column in columns.items() if name in option)

        assert ("**not**" in exercise.parts[0].question) != p.asks_for_sensible
        assert_only_key_passes(exercise, lambda option, p=p, judge=is_sensible: judge(option) == p.asks_for_sensible)


def test_the_intercept_is_added_to_a_count_of_slopes_but_not_to_a_count_of_covariates():
    for exercise, p in list_variants("08-matrix-sizes"):
        fixed, random = (
            int(count) + ("slopes" in exercise.prompt)
            for count in re.findall(r"\d+", exercise.prompt.split(". It ", 1)[1])
        )
        n = p.row_count
        sizes = [int(size) for size in re.findall(r"\d+", exercise.parts[0].right)]
        assert sizes == [n, fixed, n, random, random, random, n, n]


def test_z_has_a_column_for_each_random_effect_of_the_equation():
    for exercise, p in list_variants("08-cluster-matrices"):
        names = list_multiplied_covariates(exercise.prompt, "u")
        columns = [column for name, column in [("", [1] * 4), ("x", p.x), ("v", p.v)] if name in names]
        assert exercise.parts[1].right == f"${format_matrix(np.transpose(columns))}$"


def test_each_statement_on_level_equations_agrees_with_the_expanded_equation():
    def list_judges(exercise, _):
        fixed, random = (list_multiplied_covariates(exercise.prompt, letter) for letter in "bu")
        return {
            r"product \$(.)": lambda name: "".join(sorted(f"{name}w")) in fixed,
            r"same slope on \$(.)": lambda name: name not in random,
            r"(\d+) fixed-effect": lambda count: int(count) == len(fixed),
            r"(\d) (?:×|columns)": lambda size: int(size) == len(random),
            r"(\d+) covariance": lambda count: int(count) == len(np.triu_indices(len(random))[0]) + 1,
            r"values of \$(.)": lambda name: name in random,
            r"a term in \$(.*?)\$": lambda term: all("i" in each for each in re.findall(r"_(\{\w+\}|\w)", term)),
            r"constant from \$(.)": lambda name: name not in random,
        }

    assert_claims_recomputed("08-judge-the-levels", list_judges, range(50))


def test_each_statement_on_a_table_of_shops_agrees_with_the_rank_of_x():
    def list_judges(_, p):
        counts = np.array(list(p.counts.values()))
        region, status = np.nonzero(counts)
        ones, regions, cells = np.ones(len(region)), np.eye(3)[region], np.eye(6)[2 * region + status]

        def compute_rank(*blocks):
            return np.linalg.matrix_rank(np.column_stack(blocks))

        def is_contrast_estimable(name):
            contrast = np.kron(np.eye(3)[list(p.counts).index(name)], [1, -1])
            return compute_rank(cells.T, contrast) == compute_rank(cells)

        return {
            r"network shops would be aliased": lambda: compute_rank(regions, status) == 3,
            r"network status has (\d)": lambda count: compute_rank(regions, status) == int(count),
            r"interaction has (\d)": lambda count: compute_rank(cells) == int(count),
            r"confounded .* (\w+)\.": lambda name: (
                compute_rank(ones, status, region == list(p.counts).index(name)) == 2
            ),
            r"within the (\w+)": is_contrast_estimable,
            r"no longer random, (.*) would": lambda name: name in ("network status", "floor area"),
            r"has (\w+) aliasing": lambda kind: kind == "intrinsic",
            r"reference region changes (.*)": lambda target: "fitted" not in target,
            r"whole fixed part.* is (\w+)": lambda verdict: verdict == "estimable",
        }

    assert_claims_recomputed("08-judge-the-columns", list_judges, range(50))
