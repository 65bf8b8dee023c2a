"""Two-level and three-level scenarios for chapter 8."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class TwoLevelScenario:
    """The nouns of a prompt. Each variable is (column name, meaning); `x` and `v` are at level 1, and `w` is at level 2."""

    unit: str
    cluster: str
    factor: str
    y: tuple[str, str]
    x: tuple[str, str]
    v: tuple[str, str]
    w: tuple[str, str]

    def describe_variables(self, letters: str) -> str:
        """Return a sentence that defines the response and each covariate in `letters`."""
        meanings = [
            rf"${letter}_{{{'j' if letter == 'w' else 'ij'}}}$ is {getattr(self, letter)[1]}" for letter in letters
        ]
        return f"For {self.unit} $i$ of {self.cluster} $j$, $Y_{{ij}}$ is {self.y[1]}; {'; '.join(meanings)}."


TWO_LEVEL_SCENARIOS = [
    TwoLevelScenario(
        *("repair", "shop", "body type"),
        ("days", "the repair time in days"),
        ("damage", "the damage in thousands"),
        ("age", "the car's age"),
        ("network", "1 for a shop in the insurer's network and 0 for any other"),
    ),
    TwoLevelScenario(
        *("claim", "employer", "type of injury"),
        ("weeks", "the number of weeks off work"),
        ("severity", "the injury's severity score"),
        ("age", "the worker's age"),
        ("program", "1 for an employer with a return-to-work program and 0 for any other"),
    ),
    TwoLevelScenario(
        *("suit", "firm", "type of suit"),
        ("months", "the number of months to settle"),
        ("witnesses", "the number of witnesses"),
        ("demand", "the amount demanded in thousands"),
        ("panel", "1 for a law firm on the insurer's panel and 0 for any other"),
    ),
]


# The unit, the inner cluster and the outer one, then the response and a covariate at each level.
THREE_LEVEL_SCENARIOS = [
    (
        "claim",
        "adjuster",
        "office",
        "the log of the closing time",
        "the claim's size",
        "the adjuster's experience",
        "the office's floor area",
    ),
    (
        "policy",
        "agent",
        "agency",
        "the log of the premium",
        "the insured value",
        "the agent's experience",
        "the agency's age",
    ),
    (
        "patient",
        "doctor",
        "clinic",
        "the log of the treatment cost",
        "the patient's age",
        "the doctor's experience",
        "the clinic's floor area",
    ),
]


def pluralize_noun(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"


def format_random_effects(
    scenario: TwoLevelScenario, intercept_sd: Fraction, slope_sd: Fraction, rho: Fraction, residual_sd: Fraction
) -> str:
    """Return a prompt with nlme's block for a random intercept and a random slope on `scenario.x`."""
    name = scenario.x[0]
    return (
        f"A model gives each {scenario.cluster} a random intercept and a random slope on `{name}`.\n\n"
        f"```\nRandom effects:\n Formula: ~{name} | {scenario.cluster}\n            StdDev Corr\n"
        f"(Intercept) {float(intercept_sd):<6.1f} (Intr)\n{name:<11} {float(slope_sd):<6.1f} {float(rho):.2f}\n"
        f"Residual    {float(residual_sd):.1f}\n```"
    )
