"""The named mistakes of chapter 15."""

from xclass.questions.base import Mistake

COMPANY_EBLUP_DROPPED = Mistake("EBLUP dropped", "The cell is new, but are the company and the line?", "11.5")
CONTRAST_READ_AS_MEAN = Mistake(
    "contrast read as a mean", "A level's coefficient is a difference from the reference level.", "13.3"
)
SLOPE_CONTRAST_OMITTED = Mistake("interaction left out", "Does this level have the reference level's trend?", "11.5")
INTERCEPT_CONTRAST_OMITTED = Mistake(
    "level's contrast left out of a prediction", "Does this level start where the reference level does?", "11.5"
)
LARGER_CRITERION_TAKEN_AS_BETTER = Mistake(
    "larger criterion taken as better", "The criterion is a penalty added to a measure of misfit.", "12.7"
)
EMPTY_CELLS_COUNTED_AS_DATA = Mistake(
    "empty cells counted as data", "Only a combination that has rows has an effect in them.", "15.1"
)
INTERACTION_EFFECTS_LEFT_OUT = Mistake("interaction's effects left out", "There are three random terms.", "15.2")
RANDOM_EFFECTS_COUNTED = Mistake(
    "each random effect counted as a parameter", "The effects are draws from a distribution.", "1.3"
)
RESIDUAL_VARIANCE_NOT_COUNTED = Mistake(
    "residual variance not counted", "One variance is never written in a formula.", "8.7"
)
INTERACTION_NOT_SHARED = Mistake(
    "interaction not shared", "Two rows with both labels alike share one more term.", "15.2"
)
ONLY_INTERACTION_SHARED = Mistake(
    "only the interaction shared", "Rows that share a combination share its parts too.", "15.2"
)
WRONG_CELL_INTERACTION = Mistake(
    "another cell's interaction used", "An interaction effect belongs to one combination alone.", "15.4"
)
POWER_NOT_DOUBLED = Mistake(
    "ratio of standard deviations not squared", "The power applies to the standard deviation.", "9.6"
)
VARIANCE_TAKEN_AS_INVERSE_TO_EXPOSURE = Mistake(
    "variance taken as inverse to exposure", "That is what weights would assume. Use the fitted power.", "15.3"
)
VARIANCE_RATIO_INVERTED = Mistake("variance ratio inverted", "Which of the two books is the noisier?", "15.3")
EXPOSURE_LEFT_OUT = Mistake("exposure left out", "That is the expected count for a single month.", "15.5")
EBLUP_DROPPED = Mistake("EBLUP dropped", "The question gives the type and the period of construction.", "11.5")
FIXED_EFFECT_LEFT_OUT = Mistake("fixed effect left out", "Does the period of service have a coefficient?", "15.5")
RESIDUAL_NOT_STANDARDIZED = Mistake(
    "residual not standardized", "An error of one means more for a small count than for a large one.", "15.6"
)
DIVIDED_BY_VARIANCE = Mistake(
    "divided by the variance", "A Poisson count's mean equals its variance, not its standard deviation.", "15.6"
)
REMEDY_DOES_NOT_MATCH_FAULT = Mistake(
    "remedy does not match the fault",
    "Is the pattern in the mean, in the spread, or in which rows move together?",
    "15.3",
)
ROWS_COUNTED_INSTEAD_OF_LEVELS = Mistake(
    "rows counted instead of levels", "How many separate draws of that effect are in the data?", "15.2"
)
METHOD_EXPECTED_TO_SUPPLY_INFORMATION = Mistake(
    "method expected to supply information", "Would that add any new draws of the effect?", "15.2"
)
CRITERIA_SWAPPED = Mistake("AIC and BIC swapped", "Check which column of the printout you read.", "12.7")
PRECISION_ORDER_MISJUDGED = Mistake("precision of two variances misjudged", "Which factor has more levels?", "15.2")
EFFECT_CONFUSED_WITH_VARIANCE = Mistake(
    "an effect confused with its variance", "Share the rows among the levels of each factor.", "15.2"
)
RELATIVE_ERROR_MISJUDGED = Mistake(
    "relative error of a variance misjudged",
    "A sample variance has one degree of freedom fewer than it has values.",
    "15.2",
)
CELL_EFFECT_MISJUDGED = Mistake(
    "cell effect and residual confused", "Do any two rows agree on all three labels?", "6.2"
)
CROSSED_CORRELATION_MISJUDGED = Mistake(
    "correlation of crossed rows misjudged", "Two rows are correlated by the variance of what they share.", "15.2"
)
EBLUPS_MISCOUNTED = Mistake("EBLUPs miscounted", "Each random term has one effect for each of its own levels.", "15.2")
