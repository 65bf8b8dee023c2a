"""An exercise on which assumption, if any, a finding contradicts."""

from xclass.bank.chapters.c01_shared_effects.mistakes import VIOLATION_MISSED, WRONG_ASSUMPTION
from xclass.bank.common.scenarios import CLUSTER_SCENARIOS
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.choice import Choice

_NO_VIOLATION = "The findings contradict no assumption"
# For each assumption: the kind of finding that would contradict it, and findings of that kind.
_VIOLATIONS = {
    "The random intercepts are unrelated to the predictor": (
        "a link between the {clusters}' intercepts and the complexity of their {unit}s",
        [
            "The most complex {unit}s tend to go to the {clusters} that are slowest at any given complexity.",
            "The {clusters} with low intercepts get mostly simple {unit}s.",
        ],
    ),
    "The random intercepts are normally distributed": (
        "intercepts whose histogram is far from a bell",
        [
            "The intercepts of the {clusters} fall into two tight groups, with none in between.",
            "A few {clusters} have enormous positive intercepts, and none has a large negative one.",
        ],
    ),
    "The random intercepts are independent of each other": (
        "{clusters} whose intercepts move together",
        [
            "The {clusters} in one town have much more similar intercepts than those in different towns.",
            "Some {clusters} share a management team, and those that do have similar intercepts.",
        ],
    ),
    "The residuals all have the same variance": (
        "a change in the scatter around the {clusters}' own lines",
        [
            "Around each {cluster}'s own line, complex {unit}s scatter twice as widely as simple ones.",
            "Some {clusters} are far more consistent than others, with much less scatter around their own lines.",
        ],
    ),
    "The residuals are independent of each other": (
        "responses that move together even after their {cluster}'s own line is allowed for",
        [
            "A response above its {cluster}'s own line tends to be followed by another above that line.",
            "The {unit}s of one {cluster} in one week share delays that its other {unit}s escape.",
        ],
    ),
}
# Each finding that the model allows, with the reason.
_ALLOWED_FINDINGS = {
    "The histogram of the responses is skewed to the right.": "A skewed predictor can skew the raw response.",
    "The histogram of the responses has two peaks.": "Two common values of the predictor can give two peaks.",
    "Some {clusters} have five {unit}s, and others have over a hundred.": "Clusters may be of any size.",
    "Two responses with the same {cluster} are positively correlated.": "A shared intercept implies just that.",
    "The complexity scores are far from normally distributed.": "No distribution is assumed for a predictor.",
    "The intercepts vary more than the residuals do.": "Either variance component may be the larger.",
    "At equal complexity, some {clusters} average much higher responses than others.": "The intercepts describe that.",
}


@register_exercise("01-broken-assumption", "Which assumption fails?", "B1", 3, section="1.8")
def build_broken_assumption(draw: SeededRandom) -> Problem:
    """Ask which assumption is contradicted by one of three findings."""
    scenario = draw.choose_item(CLUSTER_SCENARIOS)
    assumptions = draw.sample_items(_VIOLATIONS, 4)
    key = draw.choose_item([*assumptions, _NO_VIOLATION])
    verdicts = {
        finding: f"is allowed. {_ALLOWED_FINDINGS[finding]}"
        for finding in draw.sample_items(_ALLOWED_FINDINGS, 3 if key == _NO_VIOLATION else 2)
    }
    distractors = {
        assumption: WRONG_ASSUMPTION.with_reason(
            f"No finding reports {_VIOLATIONS[assumption][0].format_map(vars(scenario))}."
        )
        for assumption in assumptions
        if assumption != key
    }
    if key != _NO_VIOLATION:
        evidence, findings = _VIOLATIONS[key]
        verdicts[draw.choose_item(findings)] = f"reports {evidence}. The model assumes that t{key[1:]}."
        distractors[_NO_VIOLATION] = VIOLATION_MISSED.with_reason("Only two of the three findings are allowed.")
    numbered = list(enumerate(draw.shuffle_items(verdicts), 1))
    listing = "\n".join(f"{number}. {finding}" for number, finding in numbered).format_map(vars(scenario))
    working = "\n\n".join(f"Finding {number} {verdicts[finding]}" for number, finding in numbered)
    return Problem(
        f"An insurer models {scenario.response} with the call below, which gives each {scenario.cluster} its own "
        "line, with a common slope.\n\n"
        f"`lme(y ~ complexity, random = ~ 1 | {scenario.cluster.replace(' ', '_')})`\n\n"
        "A review of a large data set makes three findings.\n\n"
        f"{listing}",
        [
            Choice(
                "Which assumption of the model, if any, do the findings contradict?",
                key,
                distractors,
                [
                    "Decide whether each finding is about the intercepts, the residuals or the raw data.",
                    f"A residual is the distance of a response from its own {scenario.cluster}'s line.",
                ],
            )
        ],
        "The assumptions concern the two random terms. The intercepts are normal, independent of each other and "
        "unrelated to the predictor. The residuals are normal and independent, with one variance. So ask which "
        "term, if either, each finding describes.\n\n"
        f"{working.format_map(vars(scenario))}",
    )
