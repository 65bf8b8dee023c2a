"""Choosing between ML and REML, and reviewing an estimation plan."""

from itertools import combinations, product

from xclass.bank.chapters.c10_estimation.mistakes import (
    CLAIM_MISTAKES,
    FITS_DIFFER_IN_WRONG_TERMS,
    ML_WITH_REML,
    REML_ACROSS_FIXED,
    RESPONSES_DIFFER,
)
from xclass.bank.common.crossed_options import sample_distractors
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.choice import Choice


@register_exercise("10-which-fits", "Which two fits?", "B3", 3, topic="ML or REML", section="10.5")
def build_which_fits(draw: SeededRandom) -> Problem:
    response, x, w, cluster = draw.choose_item(
        [
            ("repair times", "damage", "mileage", "shop"),
            ("fleet loss ratios", "year", "radius", "fleet"),
            ("days off work", "age", "wage", "employer"),
        ]
    )
    models = [(f"`{x}`", "intercept"), (f"`{x}`, `{w}`", "intercept"), (f"`{x}`, `{w}`", f"intercept, `{x}`")]
    fits = draw.shuffle_items((model, method) for model in range(3) for method in ("ML", "REML"))

    def format_pair(*selected: tuple[int, str]) -> str:
        return "Fits {} and {}".format(*sorted(fits.index(fitted) + 1 for fitted in selected))

    if draw.choose_item(["fixed", "fixed", "random"]) == "fixed":
        term, correct = f"the fixed effect of `{w}`", format_pair((0, "ML"), (1, "ML"))
        distractors = {
            format_pair((0, "REML"), (1, "REML")): REML_ACROSS_FIXED,
            format_pair((0, "ML"), (1, "REML")): ML_WITH_REML,
            format_pair((0, "ML"), (2, "ML")): FITS_DIFFER_IN_WRONG_TERMS,
        }
        distractors[format_pair((1, "REML"), (2, "REML"))] = FITS_DIFFER_IN_WRONG_TERMS
        reason = (
            "Their fixed parts differ, so both have to be ML fits: REML would describe different contrasts in each."
        )
    else:
        term, correct = f"the random slope on `{x}`", format_pair((1, "REML"), (2, "REML"))
        distractors = {
            format_pair((0, "REML"), (2, "REML")): REML_ACROSS_FIXED,
            format_pair((1, "ML"), (2, "REML")): ML_WITH_REML,
            format_pair((1, "REML"), (2, "ML")): ML_WITH_REML,
            format_pair((0, "ML"), (1, "ML")): FITS_DIFFER_IN_WRONG_TERMS,
        }
        reason = "They have the same fixed part, so their REML log-likelihoods can be compared."
    return Problem(
        f"An actuary has six fits to the same data on {response}. Each also has a fixed intercept.\n\n"
        + format_table(
            ["Fit", "Fixed effects", f"Random effects by {cluster}", "Method"],
            [[str(i), *models[model], method] for i, (model, method) in enumerate(fits, 1)],
        ),
        [
            Choice(
                f"Which of these pairs of log-likelihoods should she compare to judge whether {term} is needed?",
                correct,
                distractors,
                [
                    "Find two models that differ in that term alone.",
                    "Do their fixed parts differ? That sets the method.",
                ],
            )
        ],
        f"{correct} differ only in {term}, and use the same method. {reason}",
        parameters={"fits": fits, "term": term},
    )


# (sound proposal, unsound proposal on the same topic, its flaw, name of the mistake of rejecting the sound one)
PROPOSALS = [
    (
        "Judge whether region belongs in the fixed part by comparing ML fits with and without it.",
        "Judge whether region belongs in the fixed part by comparing REML fits with and without it.",
        "REML fits with different fixed parts describe different contrasts. That comparison needs ML.",
        "REML across different fixed parts",
    ),
    (
        "Report the final variance components from a REML fit, since ML tends to understate them.",
        "Report the final variance components from an ML fit, since REML tends to understate them.",
        "It is ML that tends to understate variances, so the final ones should come from REML.",
        "direction of ML's bias reversed",
    ),
    (
        "Keep the recorded years of the fleets that were not renewed, and fit the model to all rows.",
        "Remove the fleets that were not renewed, so that their dropout cannot bias the estimates.",
        "The dropout depends on recorded values, so it is MAR. The fit to all rows is valid, and keeping only the fleets "
        "that did well would bias it.",
        "missing at random taken literally",
    ),
    (
        "If the search fails, express mileage in millions of miles, which leaves the model the same.",
        "If the search fails, express mileage in feet, so that its slope's variance is further from zero.",
        "Smaller units make the slope, and its variance, smaller still. The covariate should be divided, not multiplied.",
        "rescaling thought to change the model",
    ),
    (
        "If the random part has to be simplified, remove the random slope before the random intercept.",
        "If the random slope on mileage has to go, remove the fixed slope too, as the model requires.",
        "A fixed slope needs no random slope beside it. It should stay.",
        "random effects dropped in the wrong order",
    ),
    (
        "If a marginal model is used instead, report its fixed effects but no predicted fleet effects.",
        "If a marginal model is used instead, rank the fleets by its predicted random intercepts.",
        "A marginal model has no random effects, so there are none to predict.",
        "marginal remedy misread",
    ),
    (
        "Treat a borderline coefficient with caution, as its standard error takes the variances as known.",
        "Trust a borderline coefficient, as REML's standard errors allow for error in the variances.",
        "Under either method the usual standard errors take the estimated variances as known, and tend to be too small.",
        "REML thought to mend the standard errors",
    ),
]
# Why each sound proposal is sound, by the name of the mistake of rejecting it.
JUSTIFICATIONS = {
    "REML across different fixed parts": "This is sound. ML likelihoods describe the same responses whatever the fixed part.",
    "direction of ML's bias reversed": "This is sound. ML ignores the degrees of freedom spent on the fixed effects.",
    "missing at random taken literally": "This is sound. Dropout that depends on recorded values is MAR, which the likelihood allows for.",
    "rescaling thought to change the model": "This is sound. Larger units lift a tiny slope variance, and change no fitted value.",
    "random effects dropped in the wrong order": "This is sound. The highest-order random effect goes first.",
    "marginal remedy misread": "This is sound. A marginal model estimates the means, and has no fleet effects to predict.",
    "REML thought to mend the standard errors": "This is sound. The usual standard errors tend to be too small under either method.",
}


@register_exercise("10-peer-review", "A peer review", "B3", 3, topic="case-study judgement", section="10.7")
def build_peer_review(draw: SeededRandom) -> Problem:
    (_, unsound, reason, _), *others = draw.sample_items(PROPOSALS, 5)
    return Problem(
        f"An analyst models the yearly loss ratios of {draw.next_integer(25, 45)} truck fleets over {draw.next_integer(5, 8)} years. "
        "The fixed effects are year, region and annual mileage, which runs into the millions. Each fleet has a random "
        f"intercept and a random slope on mileage. The insurer did not renew {draw.next_integer(5, 9)} of the fleets, "
        "solely because of their recorded loss ratios, so their later years are missing. You are reviewing the plan.",
        [
            Choice(
                "Which of these proposals is **not** sound?",
                unsound,
                {
                    sound: CLAIM_MISTAKES[mistake_name].with_reason(JUSTIFICATIONS[mistake_name])
                    for sound, _, _, mistake_name in others
                },
                ["Four of the five are standard practice.", "Check each reason given, as well as each action."],
            )
        ],
        "Each proposal pairs an action with a reason or a condition, and is sound only if both are right. Two facts in the story matter: mileage is in very "
        "small units for its range, and the fleets left because of results that are on record.\n\n"
        f"The proposal that fails is this one: *{unsound}* {reason}",
        parameters={"unsound": unsound},
    )


@register_exercise(
    "10-comparable-fits",
    "Which AICs can be compared?",
    "B3",
    3,
    topic="ML or REML",
    section="10.5",
    replaces="10-which-fits",
)
def build_comparable_fits(draw: SeededRandom) -> Problem:
    story, y, x, first, second, cluster = draw.choose_item(
        [
            ("repair times", "days", "damage", "mileage", "make", "shop"),
            ("fleet loss ratios", "ratio", "year", "radius", "cargo", "fleet"),
            ("days off work", "days", "age", "wage", "injury", "employer"),
        ]
    )
    # A fit is (response, fixed part, random part, method).
    models = list(
        product(
            [x, f"{x} + {first}", f"{x} + {second}"], [f"~ 1 | {cluster}", f"~ {x} | {cluster}"], ["ML", "REML", "REML"]
        )
    )
    fits = [(draw.choose_item([y, y, y, y, f"log({y})"]), *model) for model in draw.sample_items(models, 6)]
    draw.require(len(set(fits)) == 6)
    comparable, distractors = {}, {}
    for (i, one), (j, other) in combinations(enumerate(fits, 1), 2):
        option = f"Fits {i} and {j}"
        if one[0] != other[0]:
            distractors[option] = RESPONSES_DIFFER.with_reason(
                f"One describes `{y}` and the other its logarithm, which are different data."
            )
        elif one[3] != other[3]:
            distractors[option] = ML_WITH_REML.with_reason("One is by ML and the other by REML.")
        elif one[3] == "REML" and one[1] != other[1]:
            distractors[option] = REML_ACROSS_FIXED.with_reason("They are REML fits with different fixed parts.")
        else:
            comparable[option] = one[3]
    draw.require(comparable and len(distractors) >= 4)
    right = draw.choose_item(comparable)
    rows = [
        [str(number), f"`{response} ~ {fixed}`", f"`{random}`", method]
        for number, (response, fixed, random, method) in enumerate(fits, 1)
    ]
    return Problem(
        f"An actuary has six `lme` fits to the same rows of data on {story}.\n\n"
        + format_table(["Fit", "Fixed", "Random", "Method"], rows),
        [
            Choice(
                "For which of these pairs is a comparison of the printed AICs valid?",
                right,
                sample_distractors(draw, distractors),
                [
                    "AIC is built on the log-likelihood, so both must be likelihoods of the same data.",
                    "Check the response, then the method. Under which method does the fixed part matter?",
                ],
            )
        ],
        "AIC is $-2$ times the log-likelihood plus a penalty, so two AICs can be compared only if the likelihoods describe the same data. "
        "That takes the same response and the same method. Under REML it also takes the same fixed part, since REML's data are the contrasts left after the fixed part is removed. "
        f"The models need not be nested.\n\n{right} have the same response, and both are by {comparable[right]}. "
        + (
            "ML fits may differ in their fixed parts, their random parts or both."
            if comparable[right] == "ML"
            else "They share their fixed part, and differ only in the random part."
        ),
        parameters={"fits": fits},
    )
