"""The named mistakes of chapter 8."""

from xclass.questions.base import Mistake

RANDOM_SLOPE_NOT_MULTIPLIED = Mistake(
    "random slope not multiplied by its covariate",
    "A slope's random effect is part of the slope. What does a slope multiply?",
    "8.2",
)
CROSS_NOT_MULTIPLIED = Mistake(
    "cross-level term not multiplied out",
    "A covariate in a slope's equation changes the slope, and so makes a product.",
    "8.2",
)
WRONG_COVARIATE = Mistake(
    "term attached to the wrong covariate", "Check which covariate each coefficient multiplies.", "8.2"
)
CROSS_LEVEL_OMITTED = Mistake(
    "cross-level interaction left out", "Does a level 2 covariate change a slope here?", "8.2"
)
EXTRA_CROSS_LEVEL = Mistake(
    "cross-level interaction not called for", "Check whether the mean slope depends on anything.", "8.2"
)
RANDOM_SLOPE_OMITTED = Mistake("random slope left out", "Check which slopes have a random effect of their own.", "8.2")
EXTRA_SLOPE = Mistake("random slope not called for", "Check whether that slope has a random part of its own.", "8.2")
RANDOM_EFFECT_OMITTED = Mistake(
    "random effect left out", "This cluster has its own departures from the average line.", "8.1"
)
RESIDUAL_TOO_HIGH = Mistake(
    "residual put at level 2", "The residual is drawn afresh for every response. Which level is that?", "8.3"
)
TERM_LEVEL_TOO_LOW = Mistake(
    "level 2 term put at level 1",
    "It may add up to the right thing, but level 1 has a term that belongs to the cluster.",
    "8.3",
)
TERM_LEVEL_TOO_HIGH = Mistake(
    "lower-level term put in a higher-level equation",
    "Look for a subscript on the right that the left side lacks.",
    "8.3",
)
SLOPE_ON_CONSTANT_COVARIATE = Mistake(
    "random slope on a covariate constant within the cluster",
    "A cluster has a slope of its own only on something that changes inside it.",
    "8.4",
)
RANDOM_EFFECTS_COUNTED = Mistake(
    "random effects counted as parameters",
    "The random effects are draws. Only their distribution has parameters.",
    "8.7",
)
COVARIANCE_TWICE = Mistake("covariance in D counted twice", "A covariance matrix is symmetric.", "8.7")
RESIDUAL_NOT_COUNTED = Mistake("residual variance not counted", "One source of variation has no place in $D$.", "8.7")
FACTOR_AS_ONE_COLUMN = Mistake(
    "factor counted as one column", "A fixed factor is coded as indicator columns. How many?", "8.7"
)
INTERCEPT_NOT_COUNTED = Mistake("intercept not counted", "The intercept is a coefficient too.", "8.7")
LEVEL_2_COVARIATE_LEFT_OUT = Mistake("level 2 covariate left out", "What is $w_j$ here?", "8.1")
RESIDUAL_VARIANCE_PUT_IN_D = Mistake("residual variance put in D", "The residual is not one of the $u$'s.", "8.5")
CORRELATION_PUT_IN_D = Mistake("correlation put in D", "$D$ holds covariances. What does the printout show?", "8.5")
CORRELATION_SCALED_BY_VARIANCES = Mistake(
    "correlation scaled by variances", "Recall what a covariance is divided by to give a correlation.", "8.5"
)
SIGN_OF_COVARIANCE_LOST = Mistake("sign of the covariance lost", "A covariance has the sign of its correlation.", "8.5")
RANDOM_INTERCEPT_LEFT_OUT_OF_Z = Mistake("random intercept left out of Z", "Each $u$ needs a column.", "8.6")
D_SIZED_BY_RESPONSES = Mistake(
    "D sized by the responses", "$D$ has a row for each $u$, and not for each response.", "8.6"
)
COVARIANCES_COUNTED_ACROSS_LEVELS = Mistake(
    "covariances counted across levels", "Effects at different levels are independent.", "8.7"
)
FIXED_EFFECTS_COUNTED = Mistake(
    "fixed effects counted as covariance parameters", "The question leaves out the mean.", "8.7"
)
CENTERING_IGNORED = Mistake(
    "centering thought to change nothing", "The intercept is now read at another point on each line.", "8.8"
)
CENTERING_REVERSED = Mistake(
    "origin moved the wrong way", "At which value of the old covariate is the new one zero?", "8.8"
)
SUM_COVARIANCE_OMITTED = Mistake(
    "covariance left out of the variance of a sum", "The two random effects are correlated.", "8.8"
)
COVARIANCE_NOT_DOUBLED = Mistake("covariance not doubled", "A variance of a sum has the covariance in it twice.", "8.8")
ANY_RELATED_COLUMN_TAKEN_AS_ALIASED = Mistake(
    "any related column taken as aliased", "Can that column be made by only scaling and adding the others?", "8.9"
)
ALIASED_COLUMN_MISSED = Mistake(
    "aliased column missed", "Try scaling and adding the columns, and remember the intercept's ones.", "8.9"
)
EMPTY_CELLS_IGNORED = Mistake("empty cells ignored", "A combination with no rows has no mean to estimate.", "8.9")
COVARIATE_NOT_COUNTED = Mistake("covariate not counted", "The fixed part has more in it than the two factors.", "8.7")
INTERCEPT_COUNTED_TWICE = Mistake(
    "intercept counted on top of the cell means", "The cells' indicators add up to the intercept's column.", "8.9"
)
WHOLE_INTERACTION_DROPPED = Mistake(
    "whole interaction dropped", "The cells that do have rows still say something about the interaction.", "8.9"
)
SLOPE_ON_CROSS_LEVEL_PRODUCT = Mistake(
    "random slope on a product with a cluster-level covariate",
    "Take the product apart. Does each of its factors change within the cluster?",
    "8.4",
)
ADMISSIBLE_SLOPE_REJECTED = Mistake(
    "admissible random slope rejected", "Picture the rows of one cluster. Which covariates change down them?", "8.4"
)
TIME_VARYING_AT_LEVEL_2 = Mistake(
    "time-varying covariate put at level 2", "Read each column down the rows of every subject, not just one.", "8.3"
)
TIME_INVARIANT_AT_LEVEL_1 = Mistake(
    "time-invariant covariate put at level 1",
    "Differing between subjects is not the same as changing over time.",
    "8.3",
)
RANDOM_COVARIATES_MISCOUNTED = Mistake(
    "random covariates miscounted",
    "Each random effect has a column of $Z$. Does the stated number already include the intercept's?",
    "8.6",
)
FIXED_COVARIATES_MISCOUNTED = Mistake(
    "fixed covariates miscounted", r"Each $\beta$ has one column of $X$, and the intercept is counted once.", "8.6"
)
SIZED_BY_CLUSTER_COUNT = Mistake(
    "matrix sized by the number of clusters", "These matrices belong to one cluster. What does a row stand for?", "8.6"
)
Z_COLUMNS_MISREAD = Mistake("columns of Z misread", "$Z$ has a column for each $u$, holding what it multiplies.", "8.6")
COVARIANCE_PARAMETERS_MISCOUNTED = Mistake(
    "covariance parameters miscounted", "Count the distinct entries of $D$, and then look at the residuals.", "8.7"
)
COVARIANCE_NOT_UPDATED = Mistake("covariance not updated", "Centering changes more than one entry of $D$.", "8.8")
CENTERING_EFFECT_MISJUDGED = Mistake(
    "reach of centering misjudged", "The intercept becomes each line's height at the new origin. What is in it?", "8.8"
)
IMPLICIT_INTERCEPT_MISREAD = Mistake(
    "intercept in the random formula misread", "When does an R formula include an intercept?", "8.10"
)
D_STRUCTURE_MISREAD = Mistake(
    "structure of D misread", "Check whether the intercept and the slope may be correlated.", "8.10"
)
CONFOUNDING_MISJUDGED = Mistake(
    "confounding misjudged", "Ask whether knowing one of the two tells you the other, for every cluster.", "8.9"
)
ALIASING_KINDS_CONFUSED = Mistake(
    "kinds of aliasing confused", "Ask whether a different sample could remove the dependence.", "8.9"
)
REFERENCE_LEVEL_MISJUDGED = Mistake(
    "effect of the reference level misjudged", "Which means can each set of columns produce?", "8.9"
)
CLUSTER_COVARIATE_ALIASING_MISJUDGED = Mistake(
    "aliasing with the clusters misjudged",
    "Are the clusters' indicators columns of $X$ here, and could they add up to this covariate?",
    "8.9",
)
CELL_COMPARISON_MISJUDGED = Mistake(
    "estimable comparison misjudged", "Which two cells of the table does this comparison need?", "8.9"
)
