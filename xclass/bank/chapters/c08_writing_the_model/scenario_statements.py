"""Three statements about given level equations, and about a given table of clusters."""

from itertools import chain

from xclass.bank.chapters.c08_writing_the_model.equation_text import create_equations, format_levels
from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    ALIASED_COLUMN_MISSED,
    ALIASING_KINDS_CONFUSED,
    CELL_COMPARISON_MISJUDGED,
    CENTERING_EFFECT_MISJUDGED,
    CLUSTER_COVARIATE_ALIASING_MISJUDGED,
    CONFOUNDING_MISJUDGED,
    COVARIANCE_PARAMETERS_MISCOUNTED,
    CROSS_NOT_MULTIPLIED,
    EMPTY_CELLS_IGNORED,
    FIXED_COVARIATES_MISCOUNTED,
    RANDOM_COVARIATES_MISCOUNTED,
    RANDOM_SLOPE_OMITTED,
    REFERENCE_LEVEL_MISJUDGED,
    SLOPE_ON_CROSS_LEVEL_PRODUCT,
    Z_COLUMNS_MISREAD,
)
from xclass.bank.chapters.c08_writing_the_model.scenarios import TWO_LEVEL_SCENARIOS
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_table, join_words
from xclass.questions.statements import Claim


@register_exercise(
    "08-judge-the-levels", "Three statements on level equations", "B2", 3, topic="level equations", section="8.2"
)
def build_judge_the_levels(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(TWO_LEVEL_SCENARIOS)
    cross, slope = draw.choose_item(["", "x", "v", "xv"]), draw.choose_item(["x", "v", "x", "v", "xv"])
    equations, cluster = create_equations(cross, slope, "xv"), scenario.cluster
    counts, q = Model(equations.formula).parameters(), 1 + len(slope)
    random_columns = join_words(["the intercept's constant", *(f"${letter}$" for letter in slope)])
    shape = f"The random covariates are {random_columns}, so $q = {q}$."

    def describe_slope(letter: str) -> str:
        return f"The slope on ${letter}$ has {'a' if letter in slope else 'no'} random effect"

    menu = [
        [
            Claim(
                f"The combined equation has a fixed effect for the product ${letter}_{{ij}}w_j$.",
                letter in cross,
                f"That product arises only if $w_j$ is in the slope on ${letter}$, and here it is{'' if letter in cross else ' not'}.",
                CROSS_NOT_MULTIPLIED,
            )
            for letter in "xv"
        ],
        [
            Claim(
                f"Two {cluster}s with the same $w$ have the same slope on ${letter}$.",
                letter not in slope,
                f"{describe_slope(letter)}, so $w$ {'does not determine' if letter in slope else 'is enough to determine'} it.",
                RANDOM_SLOPE_OMITTED,
            )
            for letter in "xv"
        ],
        [
            Claim(
                f"The model has {count} fixed-effect parameters.",
                count == counts.fixed,
                rf"They are $\beta_0$ to $\beta_{counts.fixed - 1}$, which makes {counts.fixed}. The $b$'s are not further parameters.",
                FIXED_COVARIATES_MISCOUNTED,
            )
            for count in (counts.fixed - 1, counts.fixed, counts.fixed + 1)
        ],
        [
            Claim(
                text,
                size == q,
                f"{shape} $D$ is $q \\times q$, with nothing added for the intercept.",
                RANDOM_COVARIATES_MISCOUNTED,
            )
            for size in (2, 3, q + 1)
            for text in (f"$D$ is a {size} × {size} matrix.", f"The design matrix $Z_j$ has {size} columns.")
        ],
        [
            Claim(
                f"The model has {count} covariance parameters, variances included.",
                count == counts.covariance,
                rf"{shape} With the residual variance there are ${q} \times {q + 1}/2 + 1 = {counts.covariance}$.",
                COVARIANCE_PARAMETERS_MISCOUNTED,
            )
            for count in (counts.covariance, counts.D, q + 1, q * q + 1)
        ],
        [
            Claim(
                f"The values of ${letter}$ form a column of both design matrices, the fixed and the random.",
                letter in slope,
                f"{describe_slope(letter)}, so ${letter}$ is in {'both' if letter in slope else 'the fixed one alone'}.",
                Z_COLUMNS_MISREAD,
            )
            for letter in "xv"
        ],
        [
            Claim(
                f"In this design, a term in ${term}$ could sensibly have a coefficient that varies at random by {cluster}.",
                "w" not in term,
                f"No {cluster} changes its $w$, so within one the product only rescales the other covariate."
                if "w" in term
                else f"Every covariate in that term changes within one {cluster}, so each {cluster}'s rows inform its own coefficient.",
                SLOPE_ON_CROSS_LEVEL_PRODUCT,
            )
            for term in ("x_{ij}w_j", "v_{ij}w_j", "x_{ij}v_{ij}", "x_{ij}^2")
        ],
        [
            Claim(
                f"Subtracting a constant from ${letter}$ leaves every entry of $D$ unchanged.",
                letter not in slope,
                f"{describe_slope(letter)}, so "
                + (
                    "the random intercept gains a multiple of it, and $D$ changes."
                    if letter in slope
                    else "the shift is absorbed by the fixed effects."
                ),
                CENTERING_EFFECT_MISJUDGED,
            )
            for letter in "xv"
        ],
    ]
    return Problem(
        f"{scenario.describe_variables('xvw')}\n\n$${format_levels(equations.levels)}$$\n\n"
        "$D$ is unstructured, and the residuals are independent with a constant variance.",
        [
            draw_statements(
                draw, chain(*menu), "Write out the combined equation first, and judge each statement against it."
            )
        ],
        "Questions about terms, matrices and counts are easiest to settle from the combined equation, so substitute level 2 "
        f"into level 1.\n\n$${equations.combined}$$\n\nWhatever a $\\beta$ multiplies is a column of the fixed design "
        "matrix. Whatever a $u$ multiplies is a column of the random one, and has a row and a column in $D$.",
        parameters={"cross": cross, "slope": slope},
    )


_REGIONS = ("North", "South", "West")
_STATUSES = ("network", "independent")


@register_exercise(
    "08-judge-the-columns", "Three statements on a table of shops", "B2", 3, topic="aliasing", section="8.9"
)
def build_judge_the_columns(draw: SeededRandom) -> Problem:
    occupancy = [(1, 0), (0, 1)] if draw.choose_item([True, False]) else [(1, 0), (0, 1), (1, 1), (1, 1), (1, 1)]
    counts = {region: [each * draw.next_integer(4, 15) for each in draw.choose_item(occupancy)] for region in _REGIONS}
    draw.require(all(map(any, zip(*counts.values(), strict=True))))
    mixed_regions = [region for region, row in counts.items() if all(row)]
    cell_count = len(_REGIONS) + len(mixed_regions)
    overlap = (
        f"Both kinds of shop occur in the {join_words(mixed_regions)}"
        if mixed_regions
        else "No region has both kinds of shop"
    )

    def is_confounded(region: str) -> bool:
        """Return whether the indicator of `region` equals the indicator of one status."""
        return any(
            all(bool(row[i]) == (name == region) != bool(row[1 - i]) for name, row in counts.items()) for i in (0, 1)
        )

    main_effect_count = 3 + bool(mixed_regions)
    menu = [
        [
            Claim(
                "With an intercept and region in the fixed part, an indicator for network shops would be aliased.",
                not mixed_regions,
                f"{overlap}, so the network column {'is not' if mixed_regions else 'is'} a sum of region indicators.",
                ALIASED_COLUMN_MISSED,
            ),
            *(
                Claim(
                    f"A fixed part with an intercept, region and network status has {count} estimable coefficients.",
                    count == main_effect_count,
                    f"The intercept and region take 3. {overlap}, so network status {'adds one' if mixed_regions else 'is aliased'}.",
                    ALIASED_COLUMN_MISSED,
                )
                for count in (3, 4)
            ),
        ],
        [
            Claim(
                f"A fixed part with an intercept, region, network status and their interaction has {count} estimable coefficients.",
                count == cell_count,
                f"It estimates one mean for each cell that has shops, and there are {cell_count} such cells.",
                EMPTY_CELLS_IGNORED,
            )
            for count in (3, 4, 5, 6)
        ],
        [
            Claim(
                f"Network status is completely confounded with an indicator for the {region}.",
                is_confounded(region),
                f"The {region} has all the shops of one kind and none of the other, so either indicator gives the other."
                if is_confounded(region)
                else f"Knowing whether a shop is in the {region} does not always tell you its status.",
                CONFOUNDING_MISJUDGED,
            )
            for region in _REGIONS
        ],
        [
            Claim(
                f"If the fixed part has region, network status and their interaction, the effect of network status within the {region} is estimable.",
                region in mixed_regions,
                f"That effect compares the two cells of the {region}, and {'both have' if region in mixed_regions else 'only one has'} shops.",
                CELL_COMPARISON_MISJUDGED,
            )
            for region in _REGIONS
        ],
        [
            Claim(
                f"If shop were a fixed factor, and no longer random, {covariate} would be aliased with it.",
                is_shop_level,
                "That covariate is constant within each shop, so it is a weighted sum of the shop indicators."
                if is_shop_level
                else "That covariate varies within a shop, and no sum of shop indicators does.",
                CLUSTER_COVARIATE_ALIASING_MISJUDGED,
            )
            for covariate, is_shop_level in [
                ("network status", True),
                ("floor area", True),
                ("damage", False),
                ("the car's age", False),
            ]
        ],
        [
            Claim(
                f"A fixed part with an intercept and an indicator for each of the {levels} has {kind} aliasing.",
                kind == "intrinsic",
                "Those indicators add up to the intercept's column in any sample, which makes the aliasing intrinsic.",
                ALIASING_KINDS_CONFUSED,
            )
            for levels in ("three regions", "two kinds of shop")
            for kind in ("intrinsic", "extrinsic")
        ],
        [
            Claim(
                f"With an intercept and region in the fixed part, a new reference region changes {target}.",
                is_changed,
                "The intercept describes the reference region, so its meaning moves. The columns still produce the same means, so the fit does not.",
                REFERENCE_LEVEL_MISJUDGED,
            )
            for target, is_changed in [("the meaning of the intercept", True), ("the fitted values", False)]
        ],
        [
            Claim(
                f"With an intercept and {covariate} as the whole fixed part, the effect of {covariate} is {verdict}.",
                verdict == "estimable",
                "Random intercepts put no columns in $X$, so a shop's covariate is estimated by comparing shops.",
                CLUSTER_COVARIATE_ALIASING_MISJUDGED,
            )
            for covariate in ("network status", "floor area")
            for verdict in ("estimable", "aliased with the shops' random intercepts")
        ],
    ]
    return Problem(
        "An insurer models repair times, with a random intercept for each shop. It records each shop's region, network "
        "status and floor area, and each car's damage and age. Every shop repairs many different cars. The table counts the "
        "shops.\n\n"
        + format_table(
            ["Region", *(status.capitalize() for status in _STATUSES)], [[name, *row] for name, row in counts.items()]
        ),
        [
            draw_statements(
                draw,
                chain(*menu),
                "Only the pattern of zeros matters. Write one row of $X$ for each cell that has shops.",
            )
        ],
        "A fixed effect is estimable unless its column of $X$ is a linear combination of the others. The sizes of the counts "
        f"do not affect that, but the zeros do. Here {cell_count} of the 6 cells have shops. {overlap}, so "
        + (
            "network and independent shops can be compared with region held fixed."
            if mixed_regions
            else "region determines network status, and the data cannot separate their effects."
        ),
        parameters={"counts": counts},
    )
