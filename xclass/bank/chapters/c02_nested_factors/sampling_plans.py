"""Exercises on which levels of a nested sampling plan get random intercepts."""

from dataclasses import dataclass
from itertools import product

from xclass.bank.chapters.c02_nested_factors.mistakes import LEVEL_OMITTED, SINGLE_ROW_EFFECT_SEPARATED
from xclass.bank.chapters.c02_nested_factors.scenarios import NESTED_SCENARIOS, NestedScenario
from xclass.bank.common.design_mistakes import FIXED_AS_RANDOM, NESTING_REVERSED, RANDOM_AS_FIXED, RANDOMIZED_AS_RANDOM
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.model_formula import ModelFormula

# Each range holds the indices of the random factors among district, outer and inner.
_RANDOM_RANGES = [range(3), range(2), range(1, 3), range(1, 2), range(2, 3)]
_TREATMENTS = dict(zip(NESTED_SCENARIOS, ["software", "device", "program", "toolkit", "contract"], strict=True))


@dataclass(frozen=True)
class SamplingPlan:
    """A study of three nested factors. Those before `random_range` are fixed, and any after it has one row a level."""

    scenario: NestedScenario
    random_range: range
    description: str

    @property
    def factors(self) -> list[str]:
        return ["district", self.scenario.outer, self.scenario.inner]

    @property
    def treatment(self) -> str:
        return _TREATMENTS[self.scenario]

    def list_factors(self, indices: range) -> list[str]:
        return [self.factors[index] for index in indices]

    def explain_factors(self) -> str:
        """Return the reason why each factor does or does not get a random intercept."""
        verdicts = [
            f"`{factor}` is fixed, because its levels are of interest in themselves."
            if index < self.random_range.start
            else f"`{factor}` is sampled, and several rows share each level, so it gets a random intercept."
            if index in self.random_range
            else f"`{factor}` is sampled, but has one row for each level, so its effect is confounded with the residual."
            for index, factor in enumerate(self.factors)
        ]
        verdicts.append(f"`{self.treatment}` is fixed, since its two levels were chosen on purpose.")
        return "\n".join(f"- {verdict}" for verdict in verdicts)


def _draw_plan(draw: SeededRandom, random_ranges: list[range]) -> SamplingPlan:
    scenario, random_range = draw.choose_item(NESTED_SCENARIOS), draw.choose_item(random_ranges)
    outer, inner, treatment = scenario.outer, scenario.inner, _TREATMENTS[scenario]
    districts = (
        f"It samples {draw.next_integer(10, 15)} of its {10 * draw.next_integer(6, 12)} districts"
        if 0 in random_range
        else f"It wants to compare all {draw.next_integer(3, 5)} of its districts"
    )
    outers = (
        f"it samples {draw.next_integer(5, 9)} of the many {scenario.outers}"
        if 1 in random_range
        else f"it takes the two largest {scenario.outers}, which it wants to compare by name"
    )
    rows = f"{draw.next_integer(5, 12)} {scenario.units}" if 2 in random_range else f"one {scenario.unit}"
    description = (
        f"An insurer studies {scenario.response} (`{scenario.response_column}`). {districts} (`district`). In each "
        f"district {outers} (`{outer}`). From each of those it samples {draw.next_integer(4, 8)} of their own "
        f"{inner}s (`{inner}`), and it records {rows} for each {inner}. Every "
        f"{draw.choose_item([inner, scenario.unit])} is randomly assigned either the current {treatment} or a "
        f"proposed one (`{treatment}`). Each row is one {scenario.unit}, and no ID is reused."
    )
    return SamplingPlan(scenario, random_range, description)


def _diagnose_range(plan: SamplingPlan, indices: range) -> Mistake:
    """Return the mistake of giving random intercepts to the factors at `indices`, with a reason for each wrong one."""
    faults = []
    for index, factor in enumerate(plan.factors):
        if index in plan.random_range and index not in indices:
            faults.append((RANDOM_AS_FIXED, f"It gives the sampled {factor} level no variance."))
        elif index in indices and index < plan.random_range.start:
            faults.append((FIXED_AS_RANDOM, f"It treats `{factor}` as a sample."))
        elif index in indices and index not in plan.random_range:
            faults.append((SINGLE_ROW_EFFECT_SEPARATED, f"Its `{factor}` variance cannot be told from the residual's."))
    return faults[0][0].with_reason(" ".join(reason for _, reason in faults))


@register_exercise(
    "02-choose-the-call",
    "Which levels are random?",
    "B1",
    3,
    topic="random factor",
    replaces="02-random-factors",
    section="2.3",
)
def build_choose_the_call(draw: SeededRandom) -> Problem:
    """Ask for the `random` argument of `lme` that suits a nested sampling plan."""
    plan = _draw_plan(draw, _RANDOM_RANGES)

    def format_argument(factors: list[str]) -> str:
        return f"`random = ~ 1 | {'/'.join(factors)}`"

    random_factors = plan.list_factors(plan.random_range)
    distractors = {
        format_argument(plan.list_factors(indices)): _diagnose_range(plan, indices)
        for indices in _RANDOM_RANGES
        if indices != plan.random_range
    }
    extra_options = {
        format_argument([plan.scenario.inner, plan.scenario.outer]): NESTING_REVERSED.with_reason(
            "It puts the inner factor before the slash."
        ),
        # The treatment comes first: `outer/treatment` would be a valid random interaction.
        format_argument([plan.treatment, plan.scenario.outer]): RANDOMIZED_AS_RANDOM.with_reason(
            f"It gives `{plan.treatment}` a random intercept. Being assigned at random does not make it a sample."
        ),
    }
    return Problem(
        plan.description,
        [
            Choice(
                "Any fixed factors go in the first argument of `lme`. Which is the best second argument, if every "
                "variance component must be estimable?",
                format_argument(random_factors),
                dict([*draw.sample_items(distractors.items(), 3), draw.choose_item(extra_options.items())]),
                [
                    "Which columns would have new labels if the study were run again?",
                    "Of those, which have labels that several rows share?",
                ],
            )
        ],
        "A factor gets a random intercept if it passes two tests. Its levels must be a sample from a larger "
        "population, and several rows must share a level, or there is no covariance to estimate its variance from. "
        "Work down from the top.\n\n"
        f"{plan.explain_factors()}\n\n"
        f"That leaves {join_words(f'`{factor}`' for factor in random_factors)}. Where there are several, the "
        "outermost comes first.",
    )


def _list_equivalent_terms(plan: SamplingPlan) -> list[str]:
    """Return each way to write the random intercepts. With unique IDs, a term may name any enclosing factors."""
    groupings = [
        [
            ":".join([*filter(None, enclosing), plan.factors[index]])
            for enclosing in product(*((factor, "") for factor in plan.factors[:index]))
        ]
        for index in plan.random_range
    ]
    return [" + ".join(f"(1 | {grouping})" for grouping in choice) for choice in product(*groupings)]


@register_exercise(
    "02-formula-for-a-study",
    "Write the nested formula",
    "B2",
    2,
    core=False,
    topic="model from a design",
    replaces="02-write-the-formula",
    section="2.3",
)
def build_formula_for_a_study(draw: SeededRandom) -> Problem:
    """Ask for the lme4 formula that suits a nested sampling plan."""
    plan = _draw_plan(draw, [indices for indices in _RANDOM_RANGES if 1 in indices])
    response, random_factors = plan.scenario.response_column, plan.list_factors(plan.random_range)
    fixed_part = f"{response} ~ {' + '.join([plan.treatment, *plan.factors[: plan.random_range.start]])}"
    nesting = "/".join(random_factors)
    mistakes = {
        RANDOMIZED_AS_RANDOM: f"{fixed_part.replace(plan.treatment, f'(1 | {plan.treatment})')} + (1 | {nesting})"
    }
    if len(random_factors) > 1:
        mistakes[NESTING_REVERSED] = f"{fixed_part} + (1 | {'/'.join(reversed(random_factors))})"
        mistakes[LEVEL_OMITTED] = f"{fixed_part} + (1 | {random_factors[-1]})"
    if 2 not in plan.random_range:
        mistakes[SINGLE_ROW_EFFECT_SEPARATED] = f"{fixed_part} + (1 | {nesting}/{plan.scenario.inner})"
    if 0 not in plan.random_range:
        mistakes[FIXED_AS_RANDOM] = f"{response} ~ {plan.treatment} + (1 | district/{nesting})"
    return Problem(
        plan.description,
        [
            ModelFormula(
                f"In lme4's notation, write a model for `{response}` with a main effect for each fixed factor, and "
                "a random intercept for each random factor whose variance can be estimated.",
                f"{fixed_part} + (1 | {nesting})",
                mistakes,
                [
                    "Which columns are sampled, and have labels that several rows share?",
                    "A slash puts the outer factor first.",
                ],
                columns=[response, plan.treatment, *plan.factors],
                also=[f"{fixed_part} + {terms}" for terms in _list_equivalent_terms(plan)],
            )
        ],
        "Classify the factors before writing anything.\n\n"
        f"{plan.explain_factors()}\n\n"
        "Fixed factors are written plainly, and nested random factors are joined by slashes, outermost first. "
        "Since no ID is reused, a separate term for each random factor is the same model. The exam would write "
        f"`lme({fixed_part}, random = ~ 1 | {nesting})`.",
    )
