"""The named mistakes of chapter 9."""

from xclass.questions.base import Mistake

ANY_DECAY_AS_AR1 = Mistake(
    "any decay taken for AR(1)", "Under AR(1), every step multiplies the correlation by the same number.", "9.2"
)
LAG_IGNORED = Mistake("lag ignored", "Does the correlation here depend on how far apart the two are?", "9.1")
LAG_MISCOUNTED = Mistake(
    "lag miscounted", "The lag is the difference of the two times, whatever rows lie between.", "9.1"
)
STRUCTURE_MISNAMED = Mistake(
    "structure misnamed", "Look first at the diagonal, and then along each band beside it.", "9.2"
)
STRUCTURE_MISCOUNTED = Mistake(
    "parameters of a structure miscounted", "Write out $R$, and count the numbers that can be set freely.", "9.2"
)
R_OMITTED = Mistake("Z D Z' without R", "The random effects are not the only source of variation.", "9.3")
CROSS_TERM_COUNTED_ONCE = Mistake(
    "cross term counted once", "Multiplying out two brackets gives two cross terms.", "9.3"
)
TIME_NOT_SQUARED = Mistake(
    "slope variance multiplied by one time only",
    "Each bracket brings a time of its own to the slope's variance.",
    "9.3",
)
INVALID_MATRIX_ACCEPTED = Mistake(
    "impossible covariance matrix accepted", "Check the diagonal, the symmetry and the implied correlation.", "9.4"
)
NEGATIVE_COVARIANCE_REJECTED = Mistake(
    "D thought to have no negative entries", "Which entries are variances, and which are covariances?", "9.4"
)
VARIANCE_FUNCTION_IGNORED = Mistake(
    "variance function ignored", "Is the residual variance the same for every response here?", "9.5"
)
INTERCEPT_SCALED = Mistake("random intercept scaled too", "A variance function acts on the residual alone.", "9.5")
REFERENCE_RATIO_COUNTED = Mistake("reference ratio counted", "One group's ratio is not estimated.", "9.5")
VARIANCE_FUNCTIONS_CONFUSED = Mistake(
    "varExp and varPower confused", "Check whether the covariate is the base or is in the exponent.", "9.6"
)
PHI_AS_MARGINAL_CORRELATION = Mistake(
    "Phi read as the responses' correlation",
    "Phi describes the residuals. What else do the two responses share?",
    "9.7",
)
AR1_IGNORED = Mistake("residual correlation ignored", "These residuals are not independent of each other.", "9.7")
CONDITIONAL_AS_MARGINAL = Mistake(
    "conditional taken for marginal", "A marginal distribution averages over the random effects.", "9.8"
)
MARGINAL_AS_CONDITIONAL = Mistake(
    "marginal taken for conditional", "Once the random effect is given, it is a known constant.", "9.8"
)
VARIANCE_SQUARED = Mistake(
    "variance treated as a standard deviation", "Check whether each given number is already a variance.", "9.10"
)
COVARIANCE_NOT_SCALED = Mistake(
    "covariance not scaled by the ratio", "A covariance is a correlation times both rows' standard deviations.", "9.9"
)
PRODUCT_REVERSED = Mistake("Z' D Z for Z D Z'", "Each row of $Z_i$ belongs to one response.", "9.3")
VARIANCE_PATTERN_MISREAD = Mistake(
    "variance pattern misread", "Which responses share one residual variance here, and which do not?", "9.5"
)
CORRELATION_PATTERN_MISREAD = Mistake(
    "correlation pattern misread", "Are one cluster's residuals correlated with each other here?", "9.9"
)
RANDOM_PART_MISREAD = Mistake(
    "random part misread", "List the random effects, and ask which matrix they contribute to.", "9.9"
)
EXPONENT_MISSCALED = Mistake(
    "exponent doubled or halved", "Does the printed parameter act on variances or on standard deviations?", "9.6"
)
EXPONENT_SIGN_REVERSED = Mistake("sign of the exponent reversed", "Does the spread rise or fall?", "9.6")
NESTING_MISJUDGED = Mistake(
    "nesting of variance functions misjudged",
    "Look for a restriction on the second model's parameters that gives the first.",
    "9.6",
)
POOLING_MISJUDGED = Mistake(
    "nesting of pooled variances misjudged",
    "Can the first model be made by setting some of the second model's variances equal?",
    "9.6",
)
CONSTANT_VARIANCE_RESTRICTION_MISREAD = Mistake(
    "restriction to a constant variance misread", "Put the proposed value into the variance function.", "9.6"
)
VARIANCE_PARAMETERS_MISCOUNTED = Mistake(
    "variance parameters miscounted", "Count the distinct variances, or the scale and the exponent.", "9.6"
)
IMPLIED_MATRIX_MISJUDGED = Mistake(
    "implied matrix misjudged", "In that model, what do two different responses of one cluster share?", "9.8"
)
CORRELATION_MISCALCULATED = Mistake(
    "correlation miscalculated", "Divide the covariance by both standard deviations.", "9.4"
)
EFFECTS_CORRELATION_AS_MARGINAL = Mistake(
    "correlation in D taken for the responses'", "The question is about two responses, and not two effects.", "9.10"
)
ONE_VARIANCE_USED = Mistake(
    "one variance used for both times", "With a random slope, does the variance stay the same over time?", "9.3"
)
SAS_ROW_MISREAD = Mistake(
    "row of a SAS table misread", "Say which entry of $D$ or $R_i$ each row estimates, and on what scale.", "9.10"
)
MARGINAL_ENTRY_MISCALCULATED = Mistake(
    "entry of V miscalculated", "Write the random part at each time, and multiply out.", "9.3"
)
VALID_MATRIX_REJECTED = Mistake(
    "possible covariance matrix rejected", "A covariance may be negative, or larger than one of the variances.", "9.4"
)
DIFFERENCE_VARIANCE_MISCALCULATED = Mistake(
    "variance of a difference miscalculated", "Square the difference, and replace each product by its entry.", "9.3"
)
