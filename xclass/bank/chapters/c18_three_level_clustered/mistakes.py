"""The named mistakes of chapter 18, in the order of the sections that teach them."""

from xclass.questions.base import Mistake

ONE_INNER_COLUMN = Mistake("one column for all inner groups", "Each inner group has effects of its own.", "18.2")
OUTER_COLUMNS_OMITTED = Mistake("outer effects left out of Z", "The outer group has effects too.", "18.2")
INNER_GROUP_AS_BLOCK = Mistake(
    "inner group taken as the independent block", "Are two inner groups of one outer group independent?", "18.2"
)
EFFECTS_AS_PARAMETERS = Mistake("random effects counted as parameters", "Count variances and covariances.", "18.2")
AIC_PARAMETERS_MISCOUNTED = Mistake(
    "parameters in AIC miscounted", "Count the rows of coefficients, and then the standard deviations.", "18.2"
)
INNER_VARIANCE_ONLY = Mistake("inner variance alone on top", "List the random effects that this pair shares.", "18.2")
WRONG_PAIR = Mistake("correlation of the other pair", "Do these two responses share the inner group?", "18.2")
WRONG_MODEL_READ = Mistake("wrong model read", "Check the fixed part of the printout that you used.", "18.4")
WRONG_INTERCEPT_TESTED = Mistake(
    "other random intercept tested", "Which random intercept does the smaller model lack?", "18.3"
)
SHARE_REMAINING = Mistake("share remaining given", "The question asks for the part that has gone.", "18.4")
WRONG_VARIANCE_LEVEL = Mistake("variance of another level used", "Each level has its own variance.", "18.4")
WRONG_BASELINE = Mistake(
    "wrong baseline fit", "The two fits should have the same rows, and differ only in the covariates named.", "18.4"
)
SHARE_OF_TOTAL = Mistake("reduction divided by the total", "The question concerns one level's variance.", "18.4")
DIFFERENT_ROWS_COMPARED = Mistake(
    "fits to different rows compared", "Compare the numbers of observations of the two fits.", "18.5"
)
CRITERION_ACROSS_ROWS = Mistake(
    "criteria compared across different rows", "AIC is built from the likelihood. Which rows does each fit use?", "18.5"
)
GROUP_AS_ONE_ROW = Mistake(
    "a group's missing value counted as one row", "How many rows carry that group's value?", "18.5"
)
LEVEL_1_GAPS_IGNORED = Mistake("level 1 gaps ignored", "A row needs every covariate in the model.", "18.5")
LOST_ROWS_COUNTED_TWICE = Mistake("lost rows counted twice", "A row with two gaps is still one row.", "18.5")
LOST_GROUPS_MISJUDGED = Mistake("lost groups misjudged", "A group stays in a fit if any of its rows does.", "18.5")
DF_FROM_WRONG_LEVEL = Mistake(
    "degrees of freedom from another level", "Find the level at which this term changes.", "18.6"
)
LEVEL_ABOVE_NOT_SUBTRACTED = Mistake(
    "level above not subtracted", "Part of that count is spent on the level above.", "18.6"
)
COEFFICIENTS_MISCOUNTED = Mistake(
    "coefficients at the level miscounted", "Count every coefficient at that level, old and new.", "18.6"
)
F_TABLE_MISREAD = Mistake("F table misread", "Find the table that allows for all the other terms.", "18.6")
COVARIATES_AT_WRONG_LEVELS = Mistake(
    "covariates at the wrong levels", "Which group does each covariate describe?", "18.7"
)
SLOPE_AT_WRONG_LEVEL = Mistake(
    "random slope at the wrong level", "Read which factor has the slope in the `random` argument.", "18.7"
)
WRONG_INTERACTION = Mistake("wrong cross-level interaction", "Multiply out the slope's equation.", "18.7")
OUTER_EBLUP_DROPPED = Mistake("outer EBLUP dropped", "An inner effect is measured from its outer group.", "18.7")
INNER_EBLUP_DROPPED = Mistake("inner EBLUP dropped", "The data say something about that inner group too.", "18.7")
BOTH_EBLUPS_DROPPED = Mistake("marginal prediction given", "Which of this row's groups are in the data?", "18.7")
FACTOR_COEFFICIENT_DROPPED = Mistake("factor's coefficient dropped", "Is this level the reference?", "18.7")
OUTER_TREND_MISREAD = Mistake("outer EBLUPs misread", "Use the panel with one point for each outer group.", "18.8")
INNER_TREND_MISREAD = Mistake("inner EBLUPs misread", "Use the panel with one point for each inner group.", "18.8")
BOX_CENTERS_MISREAD = Mistake("centers of boxes misread", "A fixed effect moves a box up or down.", "18.8")
BOX_SPREADS_MISREAD = Mistake("heights of boxes misread", "A variance sets the height of a box.", "18.8")
LEVEL_SPREADS_MISREAD = Mistake("spreads of the levels misread", "Compare the boxes that share one axis.", "18.8")
ANOMALY_AT_WRONG_LEVEL = Mistake(
    "anomaly put at the wrong level", "Which of the three plots departs from its line?", "18.8"
)
ANOMALY_OF_WRONG_KIND = Mistake(
    "outlier and clumps confused", "Is one point away from the rest, or are there two sets of points?", "18.8"
)
