"""Level equations and the combined equation say the same thing."""

import random

import pytest
import sympy as sp

import xclass as xc
from xclass.formula.parser import parse_formula

LEVEL = {"x": 1, "t": 1, "w": 2, "v": 2, "z": 3}


def parse_equation(equation):
    left, right = equation.split(" = ")
    return sp.Symbol(left), sum(sp.prod(map(sp.Symbol, term.split(r"\,"))) for term in right.split(" + "))


def substitute_levels(equations):
    (_, expression), *rest = [parse_equation(line) for lines in equations.levels.values() for line in lines]
    for coefficient, value in rest:
        expression = expression.xreplace({coefficient: value})
    return expression.expand()


@pytest.mark.parametrize("seed", range(30))
def test_substituting_the_level_equations_gives_the_combined_equation(seed):
    rng = random.Random(seed)

    def draw_equation(covariates, group, probability):
        chosen = [name for name in covariates if rng.random() < 0.5]
        return chosen, " + ".join(["1", *chosen] + ([f"(1 | {group})"] if rng.random() < probability else []))

    second = {
        term: draw_equation("wv", "adjuster", 1 if term == "intercept" else 0.5) for term in ("intercept", "x", "t")
    }
    below = [*second, *(f"{term}:{w}".removeprefix("intercept:") for term in second for w in second[term][0])]
    third = {term: draw_equation("z", "office", 1 if term == "intercept" else 0.3) for term in below}
    higher = [{term: text for term, (_, text) in level.items()} for level in (second, third)[: 1 + seed % 2]]
    e = xc.Equations.combine("y ~ x + t", *higher, level=LEVEL)

    combined = parse_equation(e.combined)[1]
    assert substitute_levels(e) == combined
    fixed = len(below) + seed % 2 * sum(len(chosen) for chosen, _ in third.values())
    effects = sum("|" in text for level in higher for text in level.values())
    assert (len(e.coefficients), len(combined.args)) == (fixed, fixed + effects + 1)
    for level, lines in e.levels.items():
        covariates = {str(s)[0] for line in lines for s in parse_equation(line)[1].free_symbols} & set(LEVEL)
        assert all(LEVEL[name] == level for name in covariates)


def test_a_cross_level_term_comes_from_a_slopes_equation():
    e = xc.Equations.combine("y ~ x", {"intercept": "w + (1 | g)", "x": "w + (1 | g)"}, level=LEVEL)
    actual, expected = parse_formula(e.formula), parse_formula("y ~ x * w + (x | g)")
    assert (actual.get_fixed_key(), actual.get_random_key()) == (expected.get_fixed_key(), expected.get_random_key())


def test_three_levels_use_the_textbook_notation():
    e = xc.Equations("y ~ x + w + z + (1 | office/adjuster)", LEVEL)
    assert e.levels == {
        1: [r"Y_{ijk} = b_{0j|k} + \beta_{1}\,x_{ijk} + \varepsilon_{ijk}"],
        2: [r"b_{0j|k} = b_{0k} + \beta_{2}\,w_{jk} + u_{0j|k}"],
        3: [r"b_{0k} = \beta_{0} + \beta_{3}\,z_{k} + u_{0k}"],
    }
    assert all(line in e._repr_markdown_() for line in [*e.levels[3], e.combined])


def test_a_random_slope_without_a_fixed_part_has_no_beta():
    e = xc.Equations("loss ~ I(age^2) + (age | policy)", {"age": 1}, subscripts="ti")
    assert e.levels[1][0].startswith(r"\text{loss}_{ti} = b_{0i} + \beta_{1}\,\text{age}_{ti}^2 + b_{2i}\,\text{age}")
    assert e.levels[2][1] == "b_{2i} = u_{2i}"
    assert substitute_levels(e) == parse_equation(e.combined)[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: xc.Equations("y ~ w + (w | g)", LEVEL), "vary within each g"),
        (lambda: xc.Equations("y ~ w + (w | a/b)", LEVEL), "vary within each b"),
        (lambda: xc.Equations("y ~ z + (1 | g)", LEVEL), "2 levels"),
        (lambda: xc.Equations("y ~ age + (1 | g)"), "at which level age"),
        (lambda: xc.Equations("(1 | a) + (1 | b)"), "nested"),
        (lambda: xc.Equations("(1 | a/b)", subscripts="ti"), "3 different letters"),
        (lambda: xc.Equations.combine("y ~ w", {"intercept": "(1 | g)"}, level=LEVEL), "not at level 1"),
        (lambda: xc.Equations.combine("y ~ 1", {"intercept": "x + (1 | g)"}, level=LEVEL), "not at level 2"),
        (lambda: xc.Equations.combine("y ~ x + (1 | g)", level=LEVEL), "up a level"),
        (lambda: xc.Equations.combine("y ~ x", {"w": "(1 | g)"}, level=LEVEL), "Choose from: intercept, x"),
        (lambda: xc.Equations.combine("y ~ x", {"x": "(w | g)"}, level=LEVEL), "stands alone"),
        (lambda: xc.Equations.combine("y ~ x", {"x": "w"}, level=LEVEL), "one grouping factor"),
    ],
)
def test_a_term_at_the_wrong_level_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
