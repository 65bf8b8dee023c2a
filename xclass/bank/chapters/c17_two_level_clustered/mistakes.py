"""The named mistakes of chapter 17."""

from xclass.questions.base import Mistake

CLUSTERING_IGNORED = Mistake(
    "clustering ignored", "Each average carries its clusters' effects as well as its residuals.", "17.1"
)
CLUSTER_EFFECT_AVERAGED_OVER_UNITS = Mistake(
    "cluster effect averaged over units", "How many separate cluster effects are in each average?", "17.1"
)
ONE_ARM_ONLY = Mistake("one arm's variance left out", "Both averages in the difference are uncertain.", "17.1")
INTERACTION_NOT_COUNTED = Mistake(
    "interaction's coefficients not counted", "A `*` brings more than the two main effects.", "17.2"
)
COEFFICIENT_FOR_EVERY_LEVEL = Mistake(
    "a coefficient for every level", "One level of each factor is the reference.", "17.2"
)
CLUSTER_VARIANCE_NOT_COUNTED = Mistake(
    "cluster variance not counted", "The `random` argument has a parameter of its own.", "17.2"
)
PARAMETERS_MISCOUNTED = Mistake(
    "parameters miscounted", "Count the rows of coefficients, and then every variance that is estimated.", "17.2"
)
FIXED_PART_MISREAD = Mistake(
    "fixed part misread", "Look for a product of the treatment and the unit-level variable.", "17.2"
)
RANDOM_PART_MISREAD = Mistake("random part misread", "Count the random effects that each cluster has.", "17.2")
STRATA_MISREAD = Mistake(
    "variance strata misread", "Which rows does the model force to share a residual variance?", "17.4"
)
RANDOM_INTERCEPT_TEST_MISREAD = Mistake(
    "random intercept test misread", "Find the `gls` fit, and the `lme` fit that adds only an intercept to it.", "17.3"
)
WRONG_PAIR_OF_FITS = Mistake(
    "wrong pair of fits", "Impose the null hypothesis on the larger model. Which model is left?", "17.4"
)
VARIANCE_DF_MISCOUNTED = Mistake(
    "variances miscounted in a test", "Count the residual variances in each of the two models.", "17.4"
)
POOLING_MISJUDGED = Mistake(
    "pooling misjudged", "Compare the model that has three residual variances with the one that has two.", "17.4"
)
CRITERION_MISREAD = Mistake(
    "information criterion misread", "A criterion is a measure of misfit plus a penalty.", "12.7"
)
NESTING_MISJUDGED = Mistake(
    "nesting of models misjudged", "Can you reach the first model by restricting parameters of the second?", "17.4"
)
RATIO_IGNORED = Mistake(
    "variance function ignored", "The printed `Residual` belongs to the stratum whose ratio is 1.", "17.4"
)
RATIO_INVERTED = Mistake("ratio inverted", "Which of the two treatments has the noisier residuals?", "17.4")
DF_FROM_WRONG_LEVEL = Mistake(
    "degrees of freedom from the wrong level", "Can this term's columns change within one cluster?", "17.5"
)
DENOMINATOR_MISCOUNTED = Mistake(
    "denominator miscounted",
    "Start from the units at the term's level. Take off those above, and that level's coefficients.",
    "17.5",
)
NUMERATOR_MISCOUNTED = Mistake(
    "numerator miscounted", "How many coefficients does the null hypothesis set to zero?", "17.5"
)
WRONG_ADJUSTMENT = Mistake(
    "Type I and Type III confused", "A row of a sequential table allows only for the rows above it.", "17.5"
)
TYPE_III_MISREAD = Mistake("Type III test misread", "Which table tests each term after all the others?", "17.5")
COVARIATE_TEST_MISREAD = Mistake(
    "covariate's test misread", "Find a row that tests this covariate after both other terms.", "17.5"
)
WRONG_TERM_READ = Mistake("another term's row read", "Check the name at the start of the row.", "17.5")
INTERACTION_MISJUDGED = Mistake(
    "interaction misjudged", "Use the F test of the product term, under the covariance structure in question.", "17.5"
)
RESTRICTIONS_MISCOUNTED = Mistake(
    "restrictions miscounted", "Count the fixed coefficients in each of the two models.", "17.6"
)
MERGING_MISJUDGED = Mistake(
    "merging misjudged",
    "Which model has one coefficient for both treatments, and by which method can it be compared?",
    "17.6",
)
INTERACTION_OMITTED = Mistake(
    "interaction left out of a prediction",
    "Does this treatment have the control's effect of the unit-level variable?",
    "17.7",
)
TERM_OMITTED = Mistake(
    "term left out of a prediction", "Go down the table of coefficients, and give each a value for this row.", "17.7"
)
COVARIATE_NOT_MULTIPLIED = Mistake(
    "slope not multiplied by its covariate", "One of the coefficients is a slope, not a contrast.", "17.7"
)
EBLUP_DROPPED = Mistake("EBLUP dropped", "This cluster is in the data, and has a predicted effect.", "17.7")
RATIO_APPLIED_TO_CLUSTER = Mistake(
    "ratio applied to the cluster effect", "A variance function scales $R$. Does it touch $D$?", "17.8"
)
TOTAL_VARIANCES_COMPARED = Mistake(
    "total variances compared", "The diagonal of $V$ holds more than the residual variance.", "17.8"
)
ICC_ORDER_REVERSED = Mistake(
    "correlations put in the wrong order",
    "The shared variance is the same under each treatment. What happens to the total?",
    "17.8",
)
NO_SHRINKAGE = Mistake("no shrinkage", "A few responses do not earn full credibility.", "17.8")
WEIGHT_REVERSED = Mistake(
    "weight on the wrong side", "More responses should bring the prediction nearer to the cluster's own mean.", "17.8"
)
MARGINAL_RESIDUAL_USED = Mistake(
    "marginal residual used", "A conditional residual has the cluster's effect taken out.", "17.9"
)
TOTAL_SD_USED = Mistake(
    "divided by the total standard deviation",
    "Which variation is left, once the cluster's effect is taken out?",
    "17.9",
)
SPREAD_BY_TREATMENT_MISREAD = Mistake(
    "spread by treatment misread", "Compare the heights of the treatments' boxes, not their medians.", "17.9"
)
SPREAD_BY_FLAG_MISREAD = Mistake(
    "spread by a unit-level factor misread", "Find the plot with two boxes, and compare their heights.", "17.9"
)
COMMON_VARIANCE_MISREAD = Mistake(
    "common variance misread", "A single variance is an average of the treatments' own.", "17.9"
)
EBLUP_PLOT_MISREAD = Mistake(
    "EBLUP plot misread", "Look at both ends of the Q-Q plot. Each dot is a whole cluster.", "17.9"
)
TREND_MISREAD = Mistake(
    "trend in the residuals misread", "Does the middle of the cloud stay at zero from left to right?", "17.9"
)
