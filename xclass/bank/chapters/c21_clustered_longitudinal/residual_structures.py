"""Competing structures for a unit's residuals: their parameter counts, nesting and aliasing."""

from dataclasses import dataclass

from xclass.bank.chapters.c21_clustered_longitudinal.mistakes import (
    ALIASING_MISJUDGED,
    ALIASING_WITH_FEW_PARAMETERS,
    NESTING_MISJUDGED,
    SYMMETRY_IGNORED,
    UNIT_INTERCEPT_MISCOUNTED,
    VARIANCE_NESTING_MISJUDGED,
    VARIANCES_MISCOUNTED,
)
from xclass.bank.chapters.c21_clustered_longitudinal.scenarios import SCENARIOS
from xclass.bank.common.distinct_mistakes import drop_close_mistakes
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.common.variance_mistakes import COVARIANCE_PARAMETER_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.number import Number
from xclass.questions.statements import Claim
lazy from xclass.exact.model import Model
lazy from xclass.exact.residuals import Residual


@dataclass(frozen=True)
class Structure:
    """A family of matrices R: a `Residual` kind, with a variance for each time if `is_heterogeneous`.

    `absorbs_constant` says whether adding a constant to every entry stays in the family. `count_text` lists its
    parameters in words.
    """

    kind: str
    is_heterogeneous: bool
    absorbs_constant: bool
    description: str
    count_text: str


STRUCTURES = {
    "AR(1)": Structure("ar1", False, False, "an AR(1) structure with one variance", "one variance and one correlation"),
    "heterogeneous diagonal": Structure(
        "diagonal", True, False, "a variance for each time and no correlation", "a variance for each time"
    ),
    "heterogeneous AR(1)": Structure(
        "ar1",
        True,
        False,
        "an AR(1) correlation and a variance for each time",
        "a variance for each time, and one correlation",
    ),
    "compound symmetry": Structure(
        "compound symmetry", False, True, "compound symmetry", "one variance and one covariance"
    ),
    "Toeplitz": Structure(
        "toeplitz", False, True, "a Toeplitz structure", "one variance, and a covariance for each lag"
    ),
    "unstructured": Structure(
        "unstructured",
        False,
        True,
        "an unstructured covariance matrix",
        "a variance for each time, and a covariance for each pair of times",
    ),
}
# (smaller, larger, whether it is nested, why), for three times or more
_NESTINGS = (
    ("AR(1)", "Toeplitz", True, "AR(1) is Toeplitz with each lag's correlation set to a power of the first."),
    ("AR(1)", "heterogeneous AR(1)", True, "Setting the variances equal gives AR(1)."),
    ("compound symmetry", "Toeplitz", True, "Setting all the lags' covariances equal gives compound symmetry."),
    (
        "heterogeneous diagonal",
        "heterogeneous AR(1)",
        True,
        "Setting the correlation to zero gives the diagonal matrix.",
    ),
    (
        "compound symmetry",
        "heterogeneous AR(1)",
        False,
        "AR(1) correlations fade with the lag, so they cannot all be equal.",
    ),
    ("heterogeneous diagonal", "Toeplitz", False, "A Toeplitz matrix has one variance for all times."),
    ("AR(1)", "heterogeneous diagonal", False, "A diagonal matrix has no correlation, whatever its variances."),
    (
        "Toeplitz",
        "heterogeneous AR(1)",
        False,
        "AR(1) ties every lag's correlation to the first, and Toeplitz does not.",
    ),
)
_PAIRS_SETTLED_BY_VARIANCES = {("AR(1)", "heterogeneous AR(1)"), ("heterogeneous diagonal", "Toeplitz")}


def count_covariance_parameters(name: str, time_count: int, has_unit_intercept: bool, has_slope: bool) -> int:
    """Return the number of covariance parameters with the structure `name`, a cluster intercept and the given terms."""
    structure = STRUCTURES[name]
    residual = Residual(structure.kind, ident=("t", list(range(time_count))) if structure.is_heterogeneous else None)
    formula = f"y ~ x + ({'x' if has_slope else 1} | a){' + (1 | a:b)' if has_unit_intercept else ''}"
    return int(Model(formula, residual=residual).parameters(n=time_count).covariance)


@register_exercise("21-count-structures", "The price of a structure", "B2", 3, topic="parameter counts", section="21.4")
def build_count_structures(draw: SeededRandom) -> Problem:
    s, time_count = draw.choose_item(SCENARIOS), draw.next_integer(4, 8)
    names = draw.choose_item(
        [
            ("AR(1)", "unstructured"),
            ("heterogeneous AR(1)", "unstructured"),
            ("heterogeneous diagonal", "unstructured"),
            ("AR(1)", "Toeplitz"),
            ("compound symmetry", "heterogeneous AR(1)"),
        ]
    )
    slopes, intercepts = (
        (draw.choose_item([True, False]), True),
        [not STRUCTURES[name].absorbs_constant for name in names],
    )
    counts = [
        count_covariance_parameters(name, time_count, *terms)
        for name, *terms in zip(names, intercepts, slopes, strict=True)
    ]
    key, rows, sentences = counts[1] - counts[0], [], []
    for letter, name, has_intercept, has_slope, count in zip("AB", names, intercepts, slopes, counts, strict=True):
        cluster_count = 3 if has_slope else 1
        residual_count = count - cluster_count - has_intercept
        effects = f"intercept and slope on `{s.time}`, correlated" if has_slope else "intercept"
        rows.append([letter, effects, "intercept" if has_intercept else "none", STRUCTURES[name].description])
        sentences.append(
            f"Model {letter} has {cluster_count} for the {s.cluster} effects and {int(has_intercept)} for the {s.unit} intercept. With {time_count} times "
            f"its residuals have {residual_count}: {STRUCTURES[name].count_text}. That makes ${cluster_count} + {int(has_intercept)} + {residual_count} = {count}$."
        )
    extra_variances = STRUCTURES[names[1]].is_heterogeneous - STRUCTURES[names[0]].is_heterogeneous
    mistakes = {
        UNIT_INTERCEPT_MISCOUNTED.with_reason(f"This ignores the {s.unit} intercept."): key
        + intercepts[0]
        - intercepts[1],
        SYMMETRY_IGNORED.with_reason("This counts every entry of the unstructured matrix."): key
        + (names[1] == "unstructured") * time_count * (time_count - 1) // 2,
        COVARIANCE_PARAMETER_OMITTED.with_reason("This omits the covariance of the intercept and the slope."): key
        - (not slopes[0]),
        VARIANCES_MISCOUNTED.with_reason("This counts a common variance beside those for each time."): key
        + extra_variances,
    }
    return Problem(
        f"{s.describe_study(time_count)} Two models have the same fixed part.\n\n"
        + format_table(
            ["Model", f"Random effects by {s.cluster}", f"Random effects by {s.unit}", f"Residuals of one {s.unit}"],
            rows,
        ),
        [
            Number(
                "How many more parameters has Model B than Model A?",
                key,
                drop_close_mistakes(key, mistakes, 0),
                [
                    "Count three things for each model: the cluster's $D$, the unit's intercept and $R$.",
                    "For $R$, count its different variances, and then its different correlations.",
                ],
                exact=True,
            )
        ],
        "The fixed parts cancel, so count the covariance parameters, one level at a time.\n\n"
        + "\n\n".join(sentences)
        + f"\n\nThe difference is ${counts[1]} - {counts[0]} = {key}$. AIC prefers Model B only if its log-likelihood is higher by more than {key}.",
        parameters={"names": names, "time_count": time_count, "slopes": slopes, "intercepts": intercepts},
    )


def _build_aliasing_claim(name: str, time_count: int, has_unit_intercept: bool, unit: str) -> Claim:
    structure = STRUCTURES[name]
    count, entry_count = (
        count_covariance_parameters(name, time_count, True, False) - 1,
        time_count * (time_count + 1) // 2,
    )
    if not has_unit_intercept:
        is_aliased, reason = (
            False,
            f"With no {unit} intercept, $R$ alone describes what one {unit}'s responses share beyond the cluster's effect.",
        )
    elif structure.absorbs_constant:
        is_aliased, reason = (
            True,
            f"The {unit} intercept adds one constant to every entry of $R$, which this structure can already do.",
        )
    elif time_count == 2 and structure.kind == "ar1":
        is_aliased, reason = (
            True,
            f"Two times give only one covariance, which cannot be split between the {unit} intercept and the correlation.",
        )
    else:
        is_aliased = False
        reason = f"The structure cannot add one constant to every entry, and one {unit}'s {entry_count} variances and covariances determine all {count} parameters: the {unit} intercept's variance and those of $R$."
    # With no unit intercept every such claim rests on that one fact, so they share a mistake and only one is drawn.
    mistake = (
        ALIASING_WITH_FEW_PARAMETERS if has_unit_intercept and not structure.absorbs_constant else ALIASING_MISJUDGED
    )
    return Claim(
        f"If one {unit}'s residuals have {structure.description}, some covariance parameters are aliased.",
        is_aliased,
        reason,
        mistake,
    )


@register_exercise("21-aliased-or-nested", "Aliased, nested or neither?", "B2", 3, topic="aliasing", section="21.4")
def build_aliased_or_nested(draw: SeededRandom) -> Problem:
    s, time_count = draw.choose_item(SCENARIOS), draw.choose_item([2, 2, 4, 5, 6])
    has_unit_intercept = draw.choose_item([True, True, True, False])
    menu = [_build_aliasing_claim(name, time_count, has_unit_intercept, s.unit) for name in STRUCTURES]
    nestings = _NESTINGS if time_count > 2 else [_NESTINGS[index] for index in (1, 3, 5, 6)]
    for smaller, larger, is_nested, reason in nestings:
        mistake = VARIANCE_NESTING_MISJUDGED if (smaller, larger) in _PAIRS_SETTLED_BY_VARIANCES else NESTING_MISJUDGED
        menu.append(Claim(f"As a structure for $R$, {smaller} is nested in {larger}.", is_nested, reason, mistake))
    factors = f"{s.cluster}/{s.unit}" if has_unit_intercept else s.cluster
    return Problem(
        f"{s.describe_study(time_count)} The model has `random = ~ 1 | {factors}`, and an actuary is choosing the covariance matrix $R$ of one {s.unit}'s "
        "residuals. A heterogeneous structure has a separate variance for each time.",
        [draw_statements(draw, menu, "Note the number of times, and which random intercepts the model has.")],
        f"Here each {s.unit} has {time_count} responses, and the model has {'a' if has_unit_intercept else 'no'} random intercept for the {s.unit}. The "
        f"{s.cluster} intercept is never in danger, because it alone explains the covariance between different {s.unit}s. Parameters are aliased when two "
        "sets of values give the same $V$. One structure is nested in another when restrictions on the second produce the first.",
        parameters={"time_count": time_count, "has_unit_intercept": has_unit_intercept},
    )
