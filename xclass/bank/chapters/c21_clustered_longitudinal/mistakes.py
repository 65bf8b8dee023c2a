"""The named mistakes of chapter 21, in the order of the sections that teach them."""

from xclass.questions.base import Mistake

TIME_VARIATION_MISSED = Mistake("time-varying covariate missed", "Does the value ever change within one unit?", "21.2")
BASELINE_AS_TIME_VARYING = Mistake(
    "time-invariant covariate taken as time-varying", "Follow one unit through time. Does its value change?", "21.2"
)
UNIT_AND_CLUSTER_CONFUSED = Mistake(
    "unit and cluster levels confused", "Can two units of one cluster have different values?", "21.2"
)
SLOPE_ADMISSIBILITY_MISJUDGED = Mistake(
    "admissible slope misjudged",
    "A slope can vary by a factor only if its covariate varies within that factor.",
    "21.2",
)
DF_FROM_WRONG_LEVEL = Mistake(
    "degrees of freedom from another level", "Find the level at which the term changes.", "21.6"
)
BLOCK_SIZE_MISJUDGED = Mistake("block of V misjudged", "Which responses have a random effect in common?", "21.3")
WRONG_PAIR_OF_MODELS = Mistake("wrong pair of models", "The two models should differ in the tested term alone.", "21.3")
SLOPE_DISTRIBUTION_MISJUDGED = Mistake(
    "null distribution of a slope misjudged", "Which entries of $D$ go with the slope, and is one a variance?", "21.3"
)
D_MISREAD = Mistake("D misread", "Read the `Corr` entry in the random effects block.", "21.3")
UNIT_INTERCEPT_MISCOUNTED = Mistake(
    "unit intercept miscounted", "Check which of the models has a random intercept for the unit.", "21.4"
)
ALIASING_MISJUDGED = Mistake(
    "aliasing misjudged",
    "Is there a unit intercept? If so, could this structure add a constant to every entry of $R$ by itself?",
    "21.4",
)
ALIASING_WITH_FEW_PARAMETERS = Mistake(
    "aliasing of a small structure misjudged",
    "Does a unit's block have enough different entries to fix them all?",
    "21.4",
)
NESTING_MISJUDGED = Mistake(
    "nesting of structures misjudged",
    "Can restrictions on the second structure produce every matrix of the first?",
    "21.4",
)
VARIANCE_NESTING_MISJUDGED = Mistake(
    "nesting of variances misjudged", "Which of the two structures lets the variance change with time?", "21.4"
)
VARIANCES_MISCOUNTED = Mistake(
    "residual variances miscounted", "One time is the reference, and its variance is already counted.", "21.4"
)
SYMMETRY_IGNORED = Mistake("each covariance counted twice", "A covariance matrix is symmetric.", "21.4")
STRUCTURE_DF_MISJUDGED = Mistake(
    "null distribution of a residual structure misjudged", "Count the extra parameters. Is any on a boundary?", "21.5"
)
SERIAL_CORRELATION_MISJUDGED = Mistake(
    "serial correlation misjudged", "Look for evidence about residuals of one unit at neighboring times.", "21.5"
)
VARIANCE_BY_TIME_MISJUDGED = Mistake(
    "variance by time misjudged", "Look for evidence about the spread of the residuals at each time.", "21.5"
)
CRITERION_MISREAD = Mistake("criterion misread", "Use REML fits with one fixed part. Smaller is better.", "21.5")
PENALTY_NOT_DOUBLED = Mistake("AIC's charge not doubled", "AIC charges 2 for each parameter.", "21.5")
FIXED_EFFECTS_NOT_COUNTED = Mistake("fixed effects not counted", "nlme counts both kinds of parameter.", "21.5")
F_TABLE_MISREAD = Mistake("F table misread", "A difference in trends is an interaction with time.", "21.6")
SLOPE_EBLUP_DROPPED = Mistake("slope's EBLUP dropped", "This cluster has a trend of its own.", "21.6")
INTERACTION_DROPPED = Mistake("interaction dropped", "Which fixed terms multiply time for this cluster?", "21.6")
INTERCEPTS_KEPT = Mistake("intercepts kept in a change", "What is the same at both times cancels.", "21.6")
VARYING_COVARIATE_DROPPED = Mistake("time-varying covariate dropped", "Something besides time has changed.", "21.6")
UNIT_EFFECT_MISASSIGNED = Mistake(
    "unit effect given to the wrong pair", "A unit's intercept is shared only by that unit's own responses.", "21.7"
)
RESIDUAL_COVARIANCE_MISASSIGNED = Mistake(
    "residual covariance given to the wrong pair", "Residuals are correlated within a unit, and only there.", "21.7"
)
LAG_IGNORED = Mistake("lag ignored", "`Phi` is the correlation at a lag of one.", "21.7")
SLOPE_VARIANCE_DROPPED = Mistake("slope variance dropped", "Both responses contain the cluster's slope.", "21.7")
UNIT_EBLUP_DROPPED = Mistake("unit's EBLUP dropped", "A conditional residual allows for every random effect.", "21.8")
WRONG_RESIDUAL_SCALE = Mistake("wrong residual scale", "Divide by the standard deviation at this row's time.", "21.8")
MEAN_BY_TIME_MISREAD = Mistake("medians by time misread", "A fault in the fixed part moves the boxes off zero.", "21.8")
VARIANCE_BY_GROUP_MISREAD = Mistake("spread by group misread", "Compare the heights of the two groups' boxes.", "21.8")
COVARIATE_TREND_MISREAD = Mistake("trend in a covariate misread", "Does that cloud of points tilt?", "21.8")
