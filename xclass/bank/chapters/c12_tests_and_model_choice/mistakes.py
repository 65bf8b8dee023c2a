"""The named mistakes of chapter 12."""

from xclass.questions.base import Mistake

FACTOR_TWO_TWICE = Mistake("factor 2 applied twice", "Read the heading of the column. What is in it already?", "12.1")
DF_PER_LEVEL = Mistake("a degree of freedom for every level", "One level is the reference.", "12.1")
SLOPE_COVARIANCE_OMITTED = Mistake(
    "covariance forgotten in a slope test", "Which entries of $D$ go when the slope goes?", "12.4"
)
DF_FROM_WRONG_LEVEL = Mistake(
    "degrees of freedom from the wrong level", "Find the level at which this covariate changes.", "12.5"
)
REGRESSION_DF = Mistake(
    "ordinary regression's degrees of freedom", "Rows less coefficients would suit independent rows.", "12.5"
)
ANY_SMALLER_MODEL_TAKEN_AS_NESTED = Mistake(
    "any smaller model taken as nested", "Does the given model have every term of that one?", "12.2"
)
NESTED_FACTORS_AS_NESTED_MODELS = Mistake(
    "nested models confused with nested factors",
    "That model's factors are nested. Is the model a special case of the given one?",
    "12.2",
)
NESTING_OF_MODELS_REVERSED = Mistake("nesting of models reversed", "The nested model is the special case.", "12.2")
DIFFERENT_RESPONSES_COMPARED = Mistake("different responses compared", "Look to the left of the `~`.", "12.2")
HALF_OF_MIXTURE_LEFT_OUT = Mistake("half of the mixture left out", "Both halves have a tail this time.", "12.4")
ML_AND_REML_SWAPPED = Mistake("ML and REML swapped", "Which method cannot compare different fixed parts?", "12.2")
TWO_THINGS_CHANGED_AT_ONCE = Mistake(
    "two things changed at once", "A pair should differ only in the term being tested.", "12.2"
)
LEVEL_ABOVE_NOT_SUBTRACTED = Mistake(
    "level above not subtracted", "Part of that count is spent on the level above.", "12.5"
)
COEFFICIENTS_NOT_SUBTRACTED = Mistake(
    "coefficients not subtracted", "Each coefficient at this level uses one up.", "12.5"
)
HALF_WIDTH_GIVEN = Mistake("half the width given", "The interval reaches both ways.", "12.5")
WRONG_ROW_READ = Mistake("wrong row read", "That F belongs to the other term.", "12.6")
TYPE_I_TAKEN_FOR_TYPE_III = Mistake("Type I taken for Type III", "That F does not allow for the other term.", "12.6")
LAST_TYPE_I_OVERLOOKED = Mistake(
    "last Type I test not seen as Type III", "What does the last row of a table allow for?", "12.6"
)
FIXED_COEFFICIENTS_NOT_COUNTED = Mistake(
    "fixed coefficients left out of the count", "nlme counts both kinds of parameter.", "12.7"
)
WRONG_SAMPLE_SIZE_IN_BIC = Mistake("wrong sample size in BIC", "nlme's sample size depends on the method.", "12.7")
CLUSTERS_AS_BIC_SAMPLE_SIZE = Mistake("clusters as BIC's sample size", "nlme starts from the number of rows.", "12.7")
AIC_PENALTY_NOT_SUBTRACTED = Mistake("AIC's penalty not subtracted", "AIC has a penalty of its own.", "12.7")
AIC_AND_BIC_SWAPPED = Mistake("AIC and BIC swapped", "Which of the two charges more for a parameter?", "12.7")
BIC_PENALTY_TOO_LIGHT = Mistake("BIC's penalty too light", "Check BIC's charge, and each model's count.", "12.7")
AIC_PENALTY_TOO_HEAVY = Mistake(
    "AIC's penalty too heavy", "Check AIC's charge, and that you doubled the log-likelihood.", "12.7"
)
LARGER_CRITERION_TAKEN_AS_BETTER = Mistake(
    "larger criterion taken as better", "A criterion is a measure of misfit plus a penalty.", "12.7"
)
RANDOM_PART_MISJUDGED = Mistake(
    "random part misjudged", "Check the first test's factor 2, method and null distribution.", "12.8"
)
FIXED_PART_MISJUDGED = Mistake("fixed part misjudged", "Check the second test's method and degrees of freedom.", "12.8")
USABLE_FITS_OVERLOOKED = Mistake(
    "usable fits overlooked", "For each test, look for two rows that differ in that term alone.", "12.8"
)
WRONG_CONNECTIVE = Mistake(
    '"and" confused with "or"', "How many restrictions have to fail before the null hypothesis is false?", "12.1"
)
WRONG_COEFFICIENTS_TESTED = Mistake(
    "wrong coefficients tested", "Write out the intercept and the slope of each level, and compare them.", "12.1"
)
PARAMETERS_MISCOUNTED = Mistake(
    "parameters miscounted", "List the parameters that one model has and the other lacks.", "12.1"
)
INTERACTION_NOT_COUNTED = Mistake(
    "interaction's coefficients not counted", "Merged levels share their slope as well as their intercept.", "12.2"
)
DF_PER_MERGED_LEVEL = Mistake(
    "a degree of freedom for every merged level", "The merged group still has an effect of its own.", "12.2"
)
WRONG_MIXTURE = Mistake("wrong mixture", "Count the entries of $D$ that the smaller model lacks.", "12.4")
WRONG_LEVELS_EQUATED = Mistake(
    "wrong levels equated",
    "Multiply each row by the coefficients, and read the equation. Mind the reference level.",
    "12.6",
)
SUM_FOR_DIFFERENCE = Mistake(
    "sum tested for a difference", "Move everything to one side of the equation, and look at the signs.", "12.6"
)
COVARIANCE_IGNORED = Mistake(
    "covariance of the estimates ignored",
    "The two estimates are correlated, since they share a reference level.",
    "12.6",
)
COVARIANCE_ADDED = Mistake(
    "covariance added for a difference",
    "Check the sign of the covariance term in the variance of a difference.",
    "12.6",
)
COVARIANCE_COUNTED_ONCE = Mistake(
    "covariance counted once", "How many times does the covariance enter the variance of a difference?", "12.6"
)
PENALTY_IGNORED = Mistake(
    "penalty left in the difference", "A criterion is $-2\\ell$ plus a penalty, and the two penalties differ.", "12.7"
)
PENALTY_SIGN_REVERSED = Mistake(
    "penalty removed with the wrong sign", "Recover $-2\\ell$ for each model separately, and then subtract.", "12.7"
)
OTHER_CRITERION_PENALTY = Mistake(
    "other criterion's penalty used", "Check which criterion the table gives, and what it charges.", "12.7"
)
VARIANCE_FUNCTIONS_NOT_NESTED = Mistake(
    "variance functions not nested",
    "Look for parameter values that turn the larger of those two into the smaller.",
    "12.9",
)
WRONG_PAIR_TESTED = Mistake(
    "wrong pair of fits tested", "Which fit is the null hypothesis, and which is the alternative?", "12.9"
)
METHOD_MISIDENTIFIED = Mistake(
    "df method misidentified",
    "Compare the standard errors, and see which degrees of freedom are counted and which estimated.",
    "12.5",
)
STANDARD_ERROR_ADJUSTMENT_MISPLACED = Mistake(
    "standard error adjustment misattributed",
    "Which of the three methods changes the covariance matrix of the estimates?",
    "12.5",
)
DF_EFFECT_REVERSED = Mistake(
    "effect of the adjustments reversed",
    "Ask what a larger standard error, and fewer degrees of freedom, do to the evidence.",
    "12.5",
)
T_FROM_WRONG_STANDARD_ERROR = Mistake(
    "t from the wrong standard error", "Divide the estimate by the standard error that this method reports.", "12.5"
)
INTERACTION_MISJUDGED = Mistake(
    "interaction misjudged", "Start from the interaction's row, and ask what it means for the terms inside it.", "12.6"
)
NUMERATOR_DF_MISREAD = Mistake("numerator df misread", "A term's numerator df is its number of coefficients.", "12.6")
KIND_OF_F_TEST_MISREAD = Mistake(
    "kind of F test misread", "Read the command: is the table sequential or marginal?", "12.6"
)
WALD_CHI_SQUARE_CONFUSED = Mistake(
    "F confused with the Wald chi-square", "Recall how an F statistic is scaled by its number of restrictions.", "12.6"
)
CLUSTER_COUNT_MISREAD = Mistake(
    "cluster count misread",
    "Write nlme's count for the cluster-level term, and solve it for the number of clusters.",
    "12.5",
)
BOUNDARY_MISJUDGED = Mistake(
    "printed p-value misjudged",
    "nlme prints a plain chi-square tail. Does that null hypothesis set a variance to zero?",
    "12.10",
)
DECISION_MISJUDGED = Mistake(
    "test decided by the wrong distribution",
    "Choose the null distribution first, and compare `L.Ratio` with its 5% point.",
    "12.10",
)
DF_COLUMN_MISREAD = Mistake(
    "df column misread", "The column `df` counts all of a model's parameters, fixed and covariance.", "12.10"
)
STATISTIC_MISREAD = Mistake(
    "statistic for two steps misread", "Go back to the log-likelihoods of those two fits.", "12.10"
)
CRITERION_MISCALCULATED = Mistake(
    "criterion miscalculated",
    "Count each model's parameters, double its log-likelihood, and take the smallest total.",
    "12.7",
)
