"""The mistakes that chapter 19's exercises name."""

from xclass.questions.base import Mistake

INTERCEPT_NOT_CANCELED = Mistake(
    "intercept kept in a within-subject difference", "Which term is in both responses of one subject?", "19.1"
)
TREATMENT_VARIANCE_OMITTED = Mistake(
    "random treatment effect left out", "A treated response has a random term that an untreated one lacks.", "19.1"
)
ONE_RESIDUAL_COUNTED = Mistake("one residual counted for two responses", "Each response has its own residual.", "19.1")
ONE_INTERCEPT_COUNTED = Mistake("one intercept counted for two subjects", "Each subject has its own intercept.", "19.1")

PROFILE_HEIGHTS = Mistake(
    "heights of profiles misread", "Within one panel, compare the left ends of the lines.", "19.2"
)
PROFILE_SLOPES = Mistake("slopes of profiles misread", "Within one panel, are the lines parallel?", "19.2")
PROFILE_PANELS = Mistake(
    "interaction misread from profiles", "Imagine each panel's average line, and compare their slopes.", "19.2"
)
TREATMENT_COEFFICIENT_MISREAD = Mistake(
    "treatment coefficient misread", "With an interaction in the model, which condition does it describe?", "19.6"
)
CONDITION_COEFFICIENT_MISREAD = Mistake(
    "condition coefficient misread", "It compares two conditions under the reference treatment.", "19.6"
)
INTERACTION_COEFFICIENT_MISREAD = Mistake(
    "interaction coefficient misread", "It is one condition's treatment effect less the reference condition's.", "19.6"
)
EFFECT_CORRELATION_MISREAD = Mistake(
    "correlation of the random effects misread",
    "Does a subject that starts high have a higher or a lower treatment effect than the others?",
    "19.7",
)
RESPONSE_SPREAD_MISJUDGED = Mistake(
    "spread by treatment misjudged",
    "Which random effects are in a treated response, and which in an untreated one?",
    "19.7",
)

WRONG_FACTOR_IN_Z = Mistake("wrong factor in Z", "Z is built from the `random` argument alone.", "19.3")
WRONG_CODING_IN_Z = Mistake(
    "wrong coding in Z", "Is there a random intercept? If so, which level has no indicator?", "19.3"
)
COVARIANCE_PARAMETERS_MISCOUNTED = Mistake(
    "covariance parameters miscounted", "Count every variance, correlation and ratio that is estimated.", "19.3"
)

TREATMENT_COVARIANCE_NOT_COUNTED = Mistake(
    "covariance not counted in the test", "Which entries of $D$ go when the treatment effect goes?", "19.4"
)
VARIANCE_TEST_MISJUDGED = Mistake(
    "test of equal residual variances misjudged",
    "Compare the REML fits that differ only in `weights`.",
    "19.4",
)
VARIANCE_TEST_DISTRIBUTION = Mistake(
    "wrong null distribution for equal variances", "Is any variance zero when the two are equal?", "19.4"
)
STANDARD_ERRORS_MISJUDGED = Mistake(
    "standard errors misjudged", "Find the treatment's row in each of the two printouts.", "19.4"
)

INTERACTION_MISJUDGED = Mistake("interaction misjudged", "Read the last row of the F table.", "19.5")
INTERACTION_DF = Mistake("interaction's coefficients miscounted", "Count the rows with a colon in a printout.", "19.5")
INTERACTION_STATISTIC = Mistake(
    "interaction's statistic miscalculated", "Double the gap between two log-likelihoods that can be compared.", "19.5"
)
INTERACTION_METHOD = Mistake("wrong method for the interaction", "Do the two models share a fixed part?", "19.5")
ALTERNATIVE_MISSTATED = Mistake(
    "alternative hypothesis misstated", "The alternative is everything that the null hypothesis is not.", "19.5"
)
MAIN_EFFECT_ROW_MISREAD = Mistake(
    "main effect's F test misread", "Compare that F with the square of the treatment's t-value.", "19.5"
)

INTERACTION_OMITTED = Mistake(
    "interaction coefficient left out", "Is either cell away from the reference level of both factors?", "19.6"
)
MAIN_EFFECT_OMITTED = Mistake(
    "main-effect coefficient left out",
    "An interaction coefficient adjusts a main effect, and does not replace it.",
    "19.6",
)
CONTRAST_REVERSED = Mistake("contrast reversed", "Check which mean is subtracted.", "19.6")
EBLUPS_OMITTED = Mistake("EBLUPs left out", "This subject is in the data, and is not an average one.", "19.6")
TREATMENT_EBLUP_MISAPPLIED = Mistake("treatment EBLUP misapplied", "Write down this response's row of $Z_i$.", "19.6")
INTERCEPT_EBLUP_OMITTED = Mistake("intercept's EBLUP left out", "Every row of $Z_i$ starts with a 1.", "19.6")
SE_AS_SPREAD = Mistake(
    "standard error used as the subjects' spread",
    "A standard error describes an estimate, and not the subjects.",
    "19.6",
)
WRONG_SPREAD = Mistake(
    "wrong standard deviation used", "Which random effect changes a subject's treatment effect?", "19.6"
)

EFFECT_COVARIANCE_OMITTED = Mistake(
    "covariance of the random effects left out", "The intercept and the treatment effect are correlated.", "19.7"
)
EFFECT_COVARIANCE_MISCOUNTED = Mistake(
    "covariance of the random effects miscounted", "Multiply out the random parts, and count the cross terms.", "19.7"
)
EFFECT_CORRELATION_AS_ANSWER = Mistake(
    "random effects' correlation given", "`Corr` relates two random effects, and not two responses.", "19.7"
)
SINGLE_ICC_USED = Mistake("one intraclass correlation for all pairs", "Which of the two responses are treated?", "19.7")
ONE_VARIANCE_AS_DIVISOR = Mistake(
    "covariance divided by one variance", "Do the two responses have the same variance?", "19.7"
)

TRIALS_AS_SUBJECTS = Mistake(
    "trials counted as subjects", "A subject's own treatment effect is the same in all its trials.", "19.8"
)
TRIALS_IGNORED = Mistake("trials not averaged", "Averaging over trials reduces one of the variances.", "19.8")

DIAGONAL_USED = Mistake(
    "variances used in place of covariances", "The diagonal includes the residual variances, which differ.", "19.9"
)
NESTING_MISJUDGED = Mistake(
    "nesting of covariance structures misjudged", "Write down the distinct entries of each model's matrix.", "19.9"
)
MARGINAL_VARIANCES = Mistake("marginal model's variances misread", "Look for a `weights` argument.", "19.9")
MARGINAL_CORRELATIONS = Mistake(
    "marginal model's correlations misread", "How many parameters has its correlation structure?", "19.9"
)
MIXED_CORRELATIONS = Mistake(
    "mixed model's correlations misread", "Do all pairs of one subject's responses share the same terms?", "19.7"
)
EBLUPS_WITHOUT_EFFECTS = Mistake("EBLUPs without random effects", "Which call has a `random` argument?", "19.9")

RESIDUAL_BOXES_MISREAD = Mistake(
    "residual box plots misread",
    "In the conditional residuals, compare first the centers of the boxes and then their heights.",
    "19.10",
)
MARGINAL_BOXES_MISREAD = Mistake(
    "unequal residual variances seen without cause",
    "Only conditional residuals are free of the random treatment effect.",
    "19.10",
)
