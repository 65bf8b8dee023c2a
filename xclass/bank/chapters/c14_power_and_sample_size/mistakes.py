"""The named mistakes of chapter 14."""

from xclass.questions.base import Mistake

N_FOR_N_MINUS_ONE = Mistake(
    "n used for n - 1 in the design effect", "How many others does each response share its cluster with?", "14.2"
)
CLUSTERS_FOR_SIZE = Mistake(
    "number of clusters used for their size", "The design effect depends on what goes on inside one cluster.", "14.2"
)
DESIGN_EFFECT_ON_WRONG_SCALE = Mistake(
    "design effect applied to the wrong scale",
    "The design effect is a ratio of variances. Is the thing you are scaling a variance?",
    "14.2",
)
CLUSTERING_IGNORED = Mistake(
    "clustering ignored in planning", "That would be right if every response were independent.", "14.1"
)
SIZE_TIMES_DESIGN_EFFECT = Mistake(
    "sample size multiplied by the design effect", "Are correlated responses worth more than independent ones?", "14.3"
)
ONE_ARM_COUNTED = Mistake("only one arm's variance counted", "Both arms' means are uncertain, not just one.", "14.5")
CLUSTER_VARIANCE_KEPT = Mistake(
    "cluster variance kept in a comparison within clusters",
    "When both arms are in every cluster, follow one cluster's effect through the subtraction.",
    "14.6",
)
ONLY_ROWS_COUNTED = Mistake(
    "rows counted instead of information", "Extra rows in a cluster do nothing to the cluster's own term.", "14.4"
)
ONLY_CLUSTERS_COUNTED = Mistake(
    "only the clusters counted", "The residual term matters too, and it is divided by the number of rows.", "14.4"
)
LIMIT_AS_CLUSTER_COUNT = Mistake(
    "ceiling put at one per cluster", "That would be so if a cluster's responses were identical.", "14.3"
)
RESIDUAL_USED_FOR_TOTAL = Mistake(
    "residual used for the total", "An independent response has the whole variance.", "14.3"
)
SQUARE_ROOT_OMITTED = Mistake("square root forgotten in the best size", "Check the last step of the formula.", "14.4")
VARIANCE_RATIO_INVERTED = Mistake("variance ratio upside down", "Noisier claims should call for more of them.", "14.4")
CLAIMS_COST_LEFT_OUT = Mistake("claims' cost left out", "Reading the claims costs money too.", "14.4")
CRITICAL_VALUE_OMITTED = Mistake(
    "critical value left out of the power", "Being on the right side of zero is not enough to reject.", "14.5"
)
TYPE_TWO_ERROR_AS_POWER = Mistake(
    "power confused with the chance of missing", "That is the chance of failing to reject.", "14.5"
)
SAMPLE_SIZE_ROUNDED_DOWN = Mistake("sample size rounded down", "With that many, the power falls just short.", "14.5")
ICC_EFFECT_REVERSED = Mistake(
    "correlation thought to add information", "Responses that are more alike repeat each other more.", "14.2"
)
INVALID_TEST_USED = Mistake(
    "power claimed for a test of the wrong size",
    "Look first at how often each rejects when there is no effect.",
    "14.7",
)
DESIGN_EFFECT_MISJUDGED = Mistake("design effect misjudged", "Recall which features of a plan enter it.", "14.2")
EFFECTIVE_SIZE_MISJUDGED = Mistake("effective size misjudged", "Start from the rows and the design effect.", "14.3")
PRECISION_MISJUDGED = Mistake("precision misjudged", "Work out both terms of the variance of the mean.", "14.4")
ASSIGNMENT_MISJUDGED = Mistake(
    "effect of the assignment misjudged", "Do the office effects stay in the difference between the arms?", "14.6"
)
VARIANCE_AS_SD = Mistake("variance given for a standard deviation", "One step is left.", "1.4")
