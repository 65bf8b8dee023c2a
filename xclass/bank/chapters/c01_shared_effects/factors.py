"""Exercises on which of a study's factors is random."""

from dataclasses import dataclass

from xclass.bank.chapters.c01_shared_effects.mistakes import COVARIATE_AS_FACTOR
from xclass.bank.common.design_mistakes import FIXED_AS_RANDOM, RANDOM_AS_FIXED, RANDOMIZED_AS_RANDOM
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.choice import Choice
from xclass.questions.model_formula import ModelFormula

# The response, the unit, a covariate and four factors. A unit can be assigned to any factor but the last.
_STUDIES = [
    ("days taken to repair a car", "car", "miles", ("shop", "supplier", "appraiser", "model")),
    ("days off work after an injury", "injured worker", "wage", ("clinic", "therapist", "nurse", "occupation")),
    ("days taken to issue a policy", "application", "premium", ("underwriter", "inspector", "office", "broker")),
    ("days taken to settle a suit", "suit", "demand", ("firm", "mediator", "adjuster", "court")),
]


@dataclass(frozen=True)
class FactorStudy:
    """A study of four `factors`. The levels of `sampled`, if any, are a sample; rows are randomized to `assigned`."""

    description: str
    factors: tuple[str, ...]
    covariate: str
    sampled: str | None
    assigned: str


def _describe_levels(draw: SeededRandom, factor: str, is_sampled: bool) -> str:
    count, population = draw.next_integer(6, 16), 50 * draw.next_integer(3, 12)
    sampled = [
        f"{count} {factor}s, drawn from {population}. The findings should apply to the rest too.",
        f"{count} {factor}s, which stand in for the many that the insurer might have used.",
    ]
    fixed = [
        f"all {count} {factor}s that the insurer deals with. It wants to compare each with the others.",
        f"{count // 2} {factor}s, picked out of {population} because the insurer wants to compare these in particular.",
    ]
    return f"- `{factor}`: {draw.choose_item(sampled if is_sampled else fixed)}"


def _draw_study(draw: SeededRandom, allows_none: bool) -> FactorStudy:
    """Draw a study with one sampled factor or, if `allows_none`, possibly with none."""
    response, unit, covariate, factors = draw.choose_item(_STUDIES)
    sampled = draw.choose_item([*factors, None] if allows_none else factors)
    assigned = draw.choose_item(factors[:-1])
    levels = "\n".join(_describe_levels(draw, factor, factor == sampled) for factor in draw.shuffle_items(factors))
    description = (
        f"An insurer studies the {response} (`days`), with the covariate `{covariate}` and four factors.\n\n"
        f"{levels}\n\n"
        f"A lottery decides which {assigned} each {unit} goes to."
    )
    return FactorStudy(description, factors, covariate, sampled, assigned)


@register_exercise(
    "01-sampled-factor",
    "Which factor is random?",
    "B1",
    3,
    topic="random factor",
    replaces="01-random-factor",
    section="1.7",
)
def build_sampled_factor(draw: SeededRandom) -> Problem:
    """Ask which of four factors, if any, is random."""
    study = _draw_study(draw, allows_none=True)
    distractors = {
        f"`{factor}`": RANDOMIZED_AS_RANDOM.with_reason(
            f"The lottery allots rows to the {factor}s. It does not decide which {factor}s are in the study."
        )
        if factor == study.assigned
        else FIXED_AS_RANDOM.with_reason(f"The insurer cares about these very {factor}s, so each gets a coefficient.")
        for factor in study.factors
        if factor != study.sampled
    }
    if study.sampled:
        distractors["None of them"] = RANDOM_AS_FIXED.with_reason(
            f"Fixed effects would say nothing about the {study.sampled}s outside the study."
        )
        conclusion = (
            f"Only the {study.sampled}s could be replaced by a fresh sample. So `{study.sampled}` is random, and "
            f"one variance describes how {study.sampled}s differ. The other three factors are fixed."
        )
    else:
        conclusion = "Here every factor's levels are of interest in themselves, so all four factors are fixed."
    return Problem(
        study.description,
        [
            Choice(
                "Which is best treated as a random factor?",
                f"`{study.sampled}`" if study.sampled else "None of them",
                distractors,
                ["Imagine running the study again from the start.", "Would new labels do just as well in any column?"],
            )
        ],
        "A factor is random when its levels are a sample from a population that the conclusions should cover. It "
        "is fixed when the levels in the study are the ones that matter, whether they are all that exist or a few "
        "picked on purpose. Neither the number of levels nor the way that rows are assigned to them decides it.\n\n"
        f"{conclusion}",
    )


@register_exercise(
    "01-formula-for-a-study",
    "Write the formula",
    "B2",
    2,
    core=False,
    topic="model from a design",
    replaces="01-write-the-formula",
    section="1.7",
)
def build_formula_for_a_study(draw: SeededRandom) -> Problem:
    """Ask for the lme4 formula of a model with one random intercept."""
    study = _draw_study(draw, allows_none=False)
    sampled, covariate = study.sampled, study.covariate
    fixed = draw.sample_items([factor for factor in study.factors if factor != sampled], draw.next_integer(1, 2))
    fixed_terms, random_term = " + ".join(fixed), f"(1 | {sampled})"
    all_random = " + ".join(f"(1 | {factor})" for factor in fixed)
    columns = join_words(f"`{name}`" for name in sorted([covariate, str(sampled), *fixed]))
    return Problem(
        study.description,
        [
            ModelFormula(
                f"In lme4's notation, write a model for `days` that uses {columns}, and no other column. Give each "
                "random factor a random intercept, and use no interactions.",
                f"days ~ {covariate} + {fixed_terms} + {random_term}",
                {
                    FIXED_AS_RANDOM: f"days ~ {covariate} + {all_random} + {random_term}",
                    RANDOM_AS_FIXED: f"days ~ {covariate} + {fixed_terms} + {sampled}",
                    COVARIATE_AS_FACTOR: f"days ~ (1 | {covariate}) + {fixed_terms} + {random_term}",
                },
                ["Decide first which factor's levels are a sample.", "The pattern is `y ~ a + b + (1 | c)`."],
                columns=["days", covariate, *study.factors],
            )
        ],
        f"Sort the columns before writing anything. The {sampled}s stand for a larger population, so they get a "
        f"random intercept, `{random_term}`. The {join_words(f'{factor}s' for factor in fixed)} are of interest in "
        f"themselves, so they are fixed and are written plainly. So is the covariate `{covariate}`, a measured "
        "quantity with one slope. The lottery changes none of this.\n\n"
        f"The exam would write the same model as `lme(days ~ {covariate} + {fixed_terms}, random = ~ 1 | "
        f"{sampled})`.",
    )
