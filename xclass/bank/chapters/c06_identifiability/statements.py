"""Exercises composed from chapter 6's true/false claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("06-statements", "What a design can tell", "B2", 3, core=False, section="6.4")
def build_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "6.1", "6.2", "6.3", "6.4", "6.5", "6.7", "6.9")


@register_exercise("06-select-all", "Identifiability", "B2", 2, core=False, section="6.3")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "6")


@register_exercise(
    "06-three-statements",
    "What a design can tell",
    "B2",
    3,
    core=False,
    replaces="06-statements",
    edition=2,
    section="6.3",
)
def build_three_statements(draw: SeededRandom) -> Problem:
    solution = (
        "Variances are identified when no other values fit all possible data equally well. For a Gaussian model "
        "with two crossed intercepts, list the kinds of pair in the design: those that share the first factor "
        "only, the second only, both or nothing. Any three kinds are enough. With fewer, some variances are "
        "confounded, and neither more of the same data nor a better algorithm separates them."
    )
    return compose_three_statements(draw, "6", solution=solution)


@register_exercise(
    "06-true-statements", "Identifiability", "B2", 2, core=False, replaces="06-select-all", edition=2, section="6.2"
)
def build_true_statements(draw: SeededRandom) -> Problem:
    solution = (
        "Identification belongs to the design and the model together, before any response is seen. Each kind of "
        "pair supplies one equation for the variances, and aliased patterns supply too few. How precisely an "
        "identified variance is estimated is a separate question."
    )
    return compose_select_all(draw, "6", solution=solution)
