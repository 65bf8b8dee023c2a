"""The named mistakes of chapter 1, in the order of the sections that teach them."""

from xclass.questions.base import Mistake

VARIANCES_SUBTRACTED = Mistake(
    "variances subtracted", "The variances of independent terms add, even in a difference.", "1.2"
)
CONDITIONAL_MEAN_CONFUSED = Mistake(
    "conditional and marginal means confused", "Is the cluster's effect known here, or is it averaged over?", "1.3"
)
CONDITIONAL_VARIANCE_CONFUSED = Mistake(
    "conditional and marginal variances confused", "Ask which of the random terms are still free to vary.", "1.3"
)
PARAMETERS_MISCOUNTED = Mistake(
    "parameters miscounted", "Count the fixed effects, then one variance for each random term.", "1.3"
)
VARIANCE_SQUARED = Mistake("a variance squared again", "Check whether the numbers given are already variances.", "1.4")
COMPONENTS_CONFUSED = Mistake(
    "between and within variances confused", "Which printed number describes clusters, and which single rows?", "1.4"
)
RESIDUAL_IN_NUMERATOR = Mistake(
    "residual on top of the ratio", "That is the share of the variance that the two do not have in common.", "1.4"
)
RESIDUAL_AS_DENOMINATOR = Mistake("divided by the residual alone", "The denominator is the whole variance.", "1.4")
RESIDUAL_OFF_DIAGONAL = Mistake(
    "residual variance off the diagonal", "Only what two rows share appears off the diagonal.", "1.5"
)
ROWS_TAKEN_AS_SORTED = Mistake("rows taken as sorted by cluster", "Check which rows have the same label.", "1.5")
BLOCKS_MISCOUNTED = Mistake("blocks of V miscounted", "Ask which sets of rows are independent of each other.", "1.5")
DATA_KIND_MISNAMED = Mistake("kind of data misnamed", "Ask whether the subjects themselves come in groups.", "1.6")
SUBJECT_FACTOR_CONFUSED = Mistake(
    "between-subject and within-subject confused", "Does one subject meet both levels of the factor, or one?", "1.6"
)
TIME_DEPENDENCE_CONFUSED = Mistake(
    "time-varying and time-invariant confused", "Picture this column down one subject's rows.", "1.6"
)
VARIABLE_LEVEL_CONFUSED = Mistake(
    "variable put at the wrong level", "Is there one value for each row, or one for each subject?", "1.6"
)
LEVELS_MISNUMBERED = Mistake("levels misnumbered", "Name a single row of the data, and count upward from it.", "1.6")
REPETITION_AS_LONGITUDINAL = Mistake(
    "any repetition taken as longitudinal", "Longitudinal data follow a subject through time.", "1.6"
)
CLUSTERED_AS_REPEATED = Mistake(
    "units in a group taken as repeated measures",
    "Is one thing measured several times, or are several things measured once each?",
    "1.6",
)
LEVEL_1_AS_LEVEL_2 = Mistake(
    "level 1 variable put at level 2", "One of these can differ between rows of a cluster.", "1.6"
)
LEVEL_2_AS_LEVEL_1 = Mistake(
    "level 2 variable put at level 1", "One of these is the same on every row of a cluster.", "1.6"
)
FACTOR_KIND_CONFUSED = Mistake(
    "fixed and random factors confused", "Could a repeat of the study use other levels of this factor?", "1.7"
)
COVARIATE_AS_FACTOR = Mistake(
    "covariate taken as a random factor", "A measured quantity varies from row to row, but it forms no groups.", "1.7"
)


WRONG_ASSUMPTION = Mistake(
    "finding matched to the wrong assumption", "Is each finding about intercepts, residuals or raw responses?", "1.8"
)
VIOLATION_MISSED = Mistake(
    "a broken assumption overlooked", "Go through what is assumed of the intercepts, and then of the residuals.", "1.8"
)
