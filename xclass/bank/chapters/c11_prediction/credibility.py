"""BLUPs of a random intercept as credibility estimates."""

from fractions import Fraction

import sympy as sp

from xclass.bank.chapters.c11_prediction.mistakes import (
    BLUP_FOR_MEAN,
    COVARIATE_DROPPED,
    CREDIBILITY_COPIED,
    CREDIBILITY_SCALED_BY_SIZE,
    EBLUP_DROPPED,
    K_INVERTED,
    NOT_SHRUNK,
    ONE_BLUP_FACTOR_IGNORED,
    RATIO_NOT_APPLIED,
    SIZE_IGNORED,
    WEIGHTS_SWAPPED,
)
from xclass.bank.chapters.c11_prediction.scenarios import (
    REPAIR_SCENARIO,
    draw_signed,
    format_fixed_effects,
    format_output_block,
)
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.scenarios import CLUSTER_SCENARIOS
from xclass.bank.common.sums import format_sum
from xclass.bank.common.variance_mistakes import RATIO_NOT_SQUARED, SD_AS_VARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.expression import Expression
from xclass.questions.number import Number


@register_exercise("11-one-cluster", "From an average to a prediction", "B2", 1, section="11.2")
def build_one_cluster(draw: SeededRandom) -> Problem:
    scenario, between, k = draw.choose_item(CLUSTER_SCENARIOS), draw.next_integer(4, 12), draw.next_integer(2, 9)
    n, mean, deviation = (
        draw.next_integer(3, 16),
        draw.next_integer(20, 35),
        draw.choose_item([-1, 1]) * draw.next_integer(4, 9),
    )
    model, average = build_intercept_model(between, k * between), mean + deviation
    z, blup = model.credibility(n), model.blup(n, average, mean)
    credibility_part = Number(
        f"What credibility $Z$ does this {scenario.cluster}'s own average get?",
        z,
        {
            K_INVERTED: build_intercept_model(k * between, between).credibility(n),
            SIZE_IGNORED: model.credibility(1),
            WEIGHTS_SWAPPED: 1 - z,
        },
        ["$k$ is the residual variance over the variance between clusters.", "$Z = n/(n + k)$."],
    )
    blup_part = Number(
        "What is the BLUP of its random intercept?",
        blup,
        {BLUP_FOR_MEAN: mean + blup, NOT_SHRUNK: deviation, WEIGHTS_SWAPPED: deviation - blup},
        ["How far is its average from the overall mean, and on which side?", "Keep the share $Z$ of that gap."],
        follows=[credibility_part],
        rule=lambda z: z * deviation,
    )
    prediction_part = Number(
        f"What is the predicted response for its next {scenario.unit}?",
        mean + blup,
        {BLUP_FOR_MEAN: blup, NOT_SHRUNK: average, EBLUP_DROPPED: mean},
        ["The next residual is predicted to be 0.", "Add the BLUP to the overall mean."],
        follows=[blup_part],
        rule=lambda blup: mean + blup,
        alternatives=list_rounded_results(lambda carry: carry(carry(z) * average) + carry((1 - carry(z)) * mean)),
    )
    return Problem(
        f"{scenario} The overall mean is {mean}, the variance between {scenario.clusters} is {between} and the residual "
        f"variance is {k * between}. One {scenario.cluster}'s {n} {scenario.unit}s average {average}.",
        [credibility_part, blup_part, prediction_part],
        "The BLUP of a random intercept is a credibility estimate. The constant $k$ is the residual variance over the variance "
        rf"between clusters, ${k * between}/{between} = {k}$, and $Z = n/(n + k) = {n}/({n} + {k}) \approx {float(z):.4f}$."
        f"\n\nThe BLUP keeps that share of the gap between the {scenario.cluster}'s average and the overall mean: "
        rf"${float(z):.4f} \times ({average} - {mean}) \approx {float(blup):.3f}$. It is a distance from the overall mean, and the next "
        rf"residual is predicted to be 0. So the predicted response is ${mean} {float(blup):+.3f} \approx {float(mean + blup):.2f}$, which lies between the two averages.",
        parameters={"between": between, "within": k * between, "n": n, "mean": mean, "average": average},
    )


@register_exercise("11-in-symbols", "The two weights", "B2", 2, section="11.2")
def build_in_symbols(draw: SeededRandom) -> Problem:
    n, tau, sigma = symbols = sp.symbols("n sigma_u sigma", positive=True)
    z = build_intercept_model(tau**2, sigma**2).credibility(n)
    return Problem(
        r"A cluster has $n$ responses. Its random intercept has standard deviation $\sigma_u$, and the independent "
        r"residuals have standard deviation $\sigma$. Its predicted mean is written as "
        r"$w \beta_0 + (1 - w) \bar Y$, where $\beta_0$ is the overall mean and $\bar Y$ is its own average.",
        [
            Expression(
                "Write the shrinkage weight $w$.",
                sp.factor(1 - z),
                {
                    WEIGHTS_SWAPPED: z,
                    K_INVERTED: 1 - build_intercept_model(sigma**2, tau**2).credibility(n),
                    SIZE_IGNORED: 1 - z.subs(n, 1),
                    SD_AS_VARIANCE: 1 - build_intercept_model(tau, sigma).credibility(n),
                },
                [
                    "Which of the two means does $w$ multiply?",
                    r"It is the share of $\text{Var}(\bar Y)$ that comes from the residuals.",
                ],
                symbols=symbols,
            )
        ],
        r"The weight is on the overall mean, so it is $1 - Z$: $$w = \frac{\sigma^2/n}{\sigma_u^2 + \sigma^2/n} "
        r"= \frac{\sigma^2}{n\sigma_u^2 + \sigma^2}.$$ As a check, it falls to 0 as $n$ grows.",
    )


@register_exercise("11-credibility-symbols", "Shrinkage in symbols", "B2", 2, replaces="11-in-symbols", section="11.2")
def build_credibility_symbols(draw: SeededRandom) -> Problem:
    n, tau, sigma, d = symbols = sp.symbols("n sigma_u sigma d", positive=True)
    size = draw.choose_item([n, n, draw.next_integer(3, 12)])
    residual_sd = draw.choose_item([1, 1, 2, 3]) * sigma
    # Each quantity's description, its formula in Z, and the reason for that formula.
    quantities = {
        "shrinkage": (
            "the weight that its predicted mean puts on the overall mean",
            lambda z: 1 - z,
            "The overall mean gets the weight that the cluster's own average does not, $1 - Z$",
        ),
        "credibility": (
            "the weight that its predicted mean puts on its own average",
            lambda z: z,
            "The cluster's own average gets exactly that weight, $Z$",
        ),
        "blup": (
            "the BLUP of its random intercept",
            lambda z: z * d,
            "The BLUP keeps that share of the gap, so it is $Z d$",
        ),
        "error": (
            r"the variance of the BLUP's error, $\text{Var}(\hat u - u)$",
            lambda z: (1 - z) * tau**2,
            r"The data explain the share $Z$ of the intercept's variance, and the error has the rest, $(1 - Z)\sigma_u^2$",
        ),
    }
    quantity = draw.choose_item(quantities)
    description, evaluate, reason = quantities[quantity]
    z = build_intercept_model(tau**2, residual_sd**2).credibility(size)
    key = sp.factor(evaluate(z))
    mistaken_credibilities = {
        WEIGHTS_SWAPPED: 1 - z,
        K_INVERTED: build_intercept_model(residual_sd**2, tau**2).credibility(size),
        SIZE_IGNORED: build_intercept_model(tau**2, residual_sd**2).credibility(1),
        SD_AS_VARIANCE: build_intercept_model(tau, residual_sd).credibility(size),
    }
    mean_variance = sp.latex(residual_sd**2 / size)
    return Problem(
        rf"A cluster has ${size}$ responses, whose average is $d$ above the known overall mean. Its random intercept has "
        rf"standard deviation $\sigma_u$, and its independent residuals have standard deviation ${sp.latex(residual_sd)}$.",
        [
            Expression(
                f"Write {description}.",
                key,
                {mistake: sp.factor(evaluate(value)) for mistake, value in mistaken_credibilities.items()},
                [
                    "Split the variance of the cluster's average into two parts.",
                    "The credibility $Z$ is the intercept's share of that variance.",
                ],
                symbols=symbols,
            )
        ],
        r"The cluster's average varies for two reasons: its random intercept, with variance $\sigma_u^2$, and the average of "
        f"its residuals. An average divides the residual variance, ${sp.latex(residual_sd**2)}$, by the ${size}$ responses, "
        f"which gives ${mean_variance}$. The credibility is the intercept's share of the total: "
        rf"$$Z = \frac{{\sigma_u^2}}{{\sigma_u^2 + {mean_variance}}}.$$ {reason}. That gives $${sp.latex(key)}.$$ "
        r"To check a formula like this, let $\sigma$ fall to 0. The cluster's average then reveals its effect exactly, and $Z = 1$.",
        parameters={"size": size, "residual_sd": residual_sd, "quantity": quantity},
    )


@register_exercise("11-largest-blup", "Which is really the slowest?", "B2", 1, section="11.2")
def build_largest_blup(draw: SeededRandom) -> Problem:
    scenario, k, mean = draw.choose_item(CLUSTER_SCENARIOS), draw.next_integer(5, 10), draw.next_integer(20, 35)
    sizes = [draw.next_integer(1, 2), draw.next_integer(4, 7), draw.next_integer(10, 18), draw.next_integer(30, 60)]
    deviations = [draw.next_integer(12, 17), draw.next_integer(6, 11), draw.next_integer(4, 7), draw.next_integer(2, 5)]
    model = build_intercept_model(10, 10 * k)
    blups = [model.blup(n, mean + deviation, mean) for n, deviation in zip(sizes, deviations, strict=True)]
    second, best = sorted(range(4), key=blups.__getitem__)[-2:]
    draw.require(best != 0 and blups[best] > 1.05 * blups[second])
    names = [f"{scenario.cluster.capitalize()} {letter}" for letter in draw.shuffle_items("PQRS")]
    rows = sorted(zip(names, sizes, deviations, blups, strict=True))
    return Problem(
        f"{scenario} The overall mean is {mean}, the variance between {scenario.clusters} is 10 and the residual variance "
        f"is {10 * k}.\n\n"
        + format_table(["", "Responses", "Average"], [[name, n, mean + deviation] for name, n, deviation, _ in rows]),
        [
            Choice(
                "Which of these four has the largest BLUP?",
                names[best],
                {
                    names[j]: (ONE_BLUP_FACTOR_IGNORED if j else NOT_SHRUNK).with_reason(
                        f"It keeps {float(blups[j] / deviations[j]):.0%} of a gap of {deviations[j]}, which is {float(blups[j]):.2f} against {float(blups[best]):.2f}."
                    )
                    for j in range(4)
                    if j != best
                },
                ["Each has its own $Z = n/(n + k)$.", "Multiply each distance from the overall mean by its $Z$."],
            )
        ],
        f"A BLUP is a credibility times a gap, so neither the average nor the size decides it alone. Here $k = {10 * k}/10 = {k}$. "
        f"For each {scenario.cluster}, multiply $Z = n/(n + k)$ by its average less the overall mean of {mean}.\n\n"
        + format_table(
            ["", "$Z$", "Gap", "BLUP"], [[name, f"{n}/{n + k}", deviation, blup] for name, n, deviation, blup in rows]
        )
        + f"\n\n{names[best]} comes first. The highest average rests on too few responses to keep its lead.",
        parameters={"k": k, "names": names, "sizes": sizes, "deviations": deviations},
    )


@register_exercise("11-eblup-from-output", "The missing EBLUP", "B3", 3, topic="prediction", section="11.4")
def build_eblup_from_output(draw: SeededRandom) -> Problem:
    b0, b1, x = draw.next_decimal(8, 14, 0.1), draw.next_decimal(1, 2.5, 0.1), draw.next_decimal(3, 7, 0.5)
    intercept_sd, residual_sd, n = (
        draw.next_decimal(1.8, 3, 0.1),
        draw.next_decimal(4, 7, 0.1),
        draw.next_integer(4, 12),
    )
    marginal, model = b0 + b1 * x, build_intercept_model(intercept_sd**2, residual_sd**2)
    average = round(marginal) + draw.next_integer(3, 7)
    blup, k, z = model.blup(n, average, marginal), residual_sd**2 / intercept_sd**2, float(model.credibility(n))
    return Problem(
        f"{REPAIR_SCENARIO} Each shop has a random intercept.\n\n"
        + format_output_block(
            "Random effects: ~1 | shop", ["(Intercept)", "Residual"], {"StdDev:": [intercept_sd, residual_sd]}
        )
        + f"\n\n{format_fixed_effects(b0, 'damage', b1)}\n\n"
        f"One shop has {n} repairs in the data. Their average `damage` is {format_number(x)}, and they average {average} days.",
        [
            Range(
                "Calculate the EBLUP of this shop's random intercept.",
                blup,
                {
                    SD_AS_VARIANCE: build_intercept_model(intercept_sd, residual_sd).blup(n, average, marginal),
                    K_INVERTED: build_intercept_model(residual_sd**2, intercept_sd**2).blup(n, average, marginal),
                    SIZE_IGNORED: model.blup(1, average, marginal),
                    COVARIATE_DROPPED: model.blup(n, average, b0),
                    BLUP_FOR_MEAN: marginal + blup,
                },
                ["What would an average shop take on these same cars?", "Multiply the gap by $Z = n/(n + k)$."],
                alternatives=list_rounded_results(
                    lambda carry: (
                        carry(n / (n + carry(carry(residual_sd**2) / carry(intercept_sd**2))))
                        * (average - carry(marginal))
                    )
                ),
                remark="An EBLUP lies between zero and the shop's gap from the fixed part. Find that gap first.",
            )
        ],
        "With a covariate in the model, the EBLUP shrinks the shop's distance from the fixed part of its own rows. An average "
        f"shop would take ${format_sum(b0, (b1, x))} = {format_number(marginal)}$ days on these cars, so the gap is "
        f"${average} - {format_number(marginal)} = {format_number(average - marginal)}$.\n\nThe output gives standard deviations, so square "
        rf"them: $k = {residual_sd:.1f}^2/{intercept_sd:.1f}^2 \approx {k:.3f}$. The credibility is $Z = {n}/({n} + {k:.3f}) \approx {z:.4f}$, and "
        rf"$$\hat u = {z:.4f} \times {format_number(average - marginal)} \approx {float(blup):.2f}.$$ "
        "We predict that this shop takes that many days longer than an average shop on any given car. The rest of its gap is put down to its residuals.",
        parameters={
            "b0": b0,
            "b1": b1,
            "x": x,
            "intercept_sd": intercept_sd,
            "residual_sd": residual_sd,
            "n": n,
            "average": average,
        },
    )


@register_exercise("11-implied-credibility", "From one EBLUP to another", "B2", 3, topic="prediction", section="11.2")
def build_implied_credibility(draw: SeededRandom) -> Problem:
    scenario, mean, k = draw.choose_item(CLUSTER_SCENARIOS), draw.next_integer(20, 35), draw.next_integer(4, 14)
    first_size, second_size = draw.shuffle_items([draw.next_integer(2, 6), draw.next_integer(12, 30)])
    first_gap, second_gap = (draw.choose_item([-1, 1]) * draw.next_integer(4, 9) for _ in range(2))
    first_eblup = round(Fraction(first_gap * first_size, first_size + k), 2)
    first_z = first_eblup / first_gap  # the key starts from the rounded EBLUP in the prompt
    implied_k = first_size * (1 - first_z) / first_z
    model = build_intercept_model(1, implied_k)
    z, key = float(model.credibility(second_size)), float(model.blup(second_size, second_gap, 0))
    rows = [["P", first_size, mean + first_gap, f"{first_eblup:.2f}"], ["Q", second_size, mean + second_gap, "?"]]

    def compute_eblup(carry: Carry) -> float:
        constant = carry(first_size / carry(first_z) - first_size)
        return carry(second_size / (second_size + constant)) * second_gap

    return Problem(
        f"{scenario} The only fixed effect is the intercept, estimated as {mean}. The residuals are independent, with one "
        f"variance. Here are two of the {scenario.clusters}.\n\n"
        + format_table([scenario.cluster.capitalize(), "Responses", "Average", "EBLUP"], rows),
        [
            Range(
                "Calculate the missing EBLUP.",
                key,
                {
                    CREDIBILITY_COPIED: first_z * second_gap,
                    CREDIBILITY_SCALED_BY_SIZE: first_z * second_gap * second_size / first_size,
                    **({NOT_SHRUNK: second_gap} if second_size < first_size else {}),
                },
                [
                    "P's row shows what share of its gap was kept.",
                    "Solve $Z = n/(n + k)$ for $k$, which is the same for Q.",
                ],
                alternatives=list_rounded_results(compute_eblup),
                single_option=True,
                remark="The variances are not given, but P's row is enough to find their ratio.",
            )
        ],
        r"Every EBLUP in this model is $Z(\bar Y - \hat\beta_0)$, where $Z = n/(n + k)$. The constant $k$ is the ratio of the two "
        "variances, so it is the same for all clusters, and one complete row reveals it.\n\n"
        rf"P's credibility is ${first_eblup:.2f}/({mean + first_gap} - {mean}) \approx {first_z:.5f}$. Solving for $k$ gives "
        rf"$$k = \frac{{n(1 - Z)}}{{Z}} = \frac{{{first_size} \times (1 - {first_z:.5f})}}{{{first_z:.5f}}} \approx {implied_k:.3f}.$$ "
        rf"Q's credibility is then ${second_size}/({second_size} + {implied_k:.3f}) \approx {z:.4f}$, and its EBLUP is "
        rf"${z:.4f} \times ({mean + second_gap} - {mean}) \approx {key:.2f}$. Q has {'more' if second_size > first_size else 'fewer'} responses "
        f"than P, so it keeps a {'larger' if second_size > first_size else 'smaller'} share of its gap.",
        parameters={"sizes": (first_size, second_size), "gaps": (first_gap, second_gap), "first_eblup": first_eblup},
    )


@register_exercise("11-noisy-plan", "An EBLUP under unequal variances", "B3", 3, topic="prediction", section="11.4")
def build_noisy_plan(draw: SeededRandom) -> Problem:
    # If the contrast always had the sign of the gap, every mistake would be farther from zero than the key.
    intercept, contrast = draw.next_decimal(22, 30, 0.1), draw_signed(draw, 2, 5, 0.1)
    shop_sd, residual_sd, ratio = (draw.next_decimal(low, high, 0.1) for low, high in ((1.8, 3), (3, 4.5), (1.6, 2.6)))
    draw.require(ratio != abs(contrast))
    n, marginal = draw.next_integer(4, 12), intercept + contrast
    average = round(marginal) + draw.choose_item([-1, 1]) * draw.next_integer(6, 10)

    def compute_eblup(residual_variance: Fraction, fixed_part: Fraction = marginal) -> float:
        return float(build_intercept_model(shop_sd**2, residual_variance).blup(n, average, fixed_part))

    variance = (residual_sd * ratio) ** 2
    key, k = compute_eblup(variance), variance / shop_sd**2
    blocks = [
        format_output_block(
            "Random effects: ~1 | shop", ["(Intercept)", "Residual"], {"StdDev:": [shop_sd, residual_sd]}
        ),
        format_output_block("Variance function: ~1 | plan", ["Approved", "Independent"], {"Estimate:": [1, ratio]}),
        format_output_block(
            "Fixed effects: days ~ plan", ["Value"], {"(Intercept)": [intercept], "planIndependent": [contrast]}
        ),
    ]
    return Problem(
        "An insurer fits `lme(days ~ plan, random = ~ 1 | shop, weights = varIdent(form = ~ 1 | plan))` to the days taken "
        f"to repair cars.\n\n{'\n\n'.join(blocks)}\n\nOne Independent shop has {n} repairs in the data, which average {average} days.",
        [
            Range(
                "Calculate the EBLUP of this shop's random intercept.",
                key,
                {
                    RATIO_NOT_APPLIED: compute_eblup(residual_sd**2),
                    RATIO_NOT_SQUARED: compute_eblup(residual_sd**2 * ratio),
                    COVARIATE_DROPPED: compute_eblup(variance, intercept),
                    NOT_SHRUNK: average - marginal,
                },
                [
                    "The plan changes both the mean that the shop is compared with and its $k$.",
                    "Multiply the Residual by the plan's estimate, and then square.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: carry(n / (n + carry(carry(variance) / carry(shop_sd**2)))) * (average - marginal)
                ),
                single_option=True,
                remark="Check the gap first: it is measured from the mean of shops on the same plan.",
                end_weight=30,
            )
        ],
        "The EBLUP is still a credibility times a gap, but the plan enters both. The gap is measured from the mean of "
        f"Independent shops: ${average} - ({format_sum(intercept, contrast)}) = {average - marginal:.1f}$ days.\n\n"
        "The `weights` argument makes the residuals heteroscedastic, and its estimate multiplies the standard deviation. "
        rf"So this plan has its own constant, $$k = \frac{{({residual_sd:.1f} \times {ratio:.1f})^2}}{{{shop_sd:.1f}^2}} \approx {k:.3f}.$$ "
        rf"The credibility is ${n}/({n} + {k:.3f}) \approx {n / (n + k):.4f}$, and the EBLUP is ${n / (n + k):.4f} \times ({average - marginal:.1f}) \approx {key:.2f}$. "
        "An Approved shop of the same size would keep more of its gap, because its repairs vary less and so say more about the shop.",
        parameters={
            "intercept": intercept,
            "contrast": contrast,
            "shop_sd": shop_sd,
            "residual_sd": residual_sd,
            "ratio": ratio,
            "n": n,
            "average": average,
        },
    )
