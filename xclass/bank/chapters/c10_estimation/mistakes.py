"""The named mistakes of chapter 10."""

from xclass.bank.claims import load_claims
from xclass.questions.base import Mistake

# The mistakes declared in claims.toml, by name.
CLAIM_MISTAKES = {claim.mistake.name: claim.mistake for claim in load_claims(10)}
REML_ACROSS_FIXED = CLAIM_MISTAKES["REML across different fixed parts"]
ML_WITH_REML = CLAIM_MISTAKES["ML compared with REML"]
DIVISORS_SWAPPED = Mistake(
    "ML and REML divisors swapped", "Only one of the two methods gives up a degree of freedom for the mean.", "10.3"
)
RESIDUAL_NOT_SUBTRACTED = Mistake(
    "residual noise left in the averages",
    "Averages would differ by chance even if the clusters were all alike.",
    "10.2",
)
RESIDUAL_NOT_DIVIDED = Mistake(
    "residual variance not divided by the cluster size", "How much residual variance is left in an average?", "10.2"
)
ROWS_WEIGHTED_EQUALLY = Mistake("rows weighted equally", "Rows in one cluster partly repeat each other's news.", "10.1")
CLUSTERS_WEIGHTED_EQUALLY = Mistake("clusters weighted equally", "One of the two averages is the more precise.", "10.1")
WEIGHTED_BY_VARIANCE = Mistake(
    "weighted by the variance", "The less precise average should get the less weight.", "10.1"
)
TOTAL_WEIGHT_NOT_INVERTED = Mistake("total weight not inverted", "More weight should mean less variance.", "10.1")
SE_AS_VARIANCE = Mistake("standard error given for a variance", "No root is needed.", "10.1")
DF_FROM_WRONG_LEVEL = Mistake(
    "degree of freedom taken from the wrong level",
    "The overall mean is estimated from the cluster averages. Whose spread does that hide?",
    "10.3",
)
FITS_DIFFER_IN_WRONG_TERMS = Mistake(
    "fits differ in the wrong terms", "The two should differ only in the term in question.", "10.5"
)
SCALE_FACTOR_NOT_SQUARED = Mistake(
    "scale factor not squared", "A variance changes by the square of the factor.", "10.7"
)
COVARIANCE_NOT_RESCALED = Mistake("covariance not rescaled", "The slope is in two entries.", "10.7")
COVARIANCE_RESCALED_LIKE_VARIANCE = Mistake(
    "covariance rescaled like a variance", "Only one of its two terms has changed.", "10.7"
)
INTERCEPT_RESCALED_TOO = Mistake("intercept rescaled too", "The intercept is in the units of the response.", "10.7")
NEGATIVE_VARIANCE_REPORTED = Mistake("negative variance reported", "Which values can a variance take?", "10.7")
COVARIANCE_HELD_AT_ZERO = Mistake("covariance held at zero", "This model has no D to keep valid.", "10.7")
MNAR_AS_MAR = Mistake("unseen cause taken as seen", "Is the value behind each gap in the data?", "10.8")
MISSING_ROWS_COUNTED = Mistake("missing rows counted", "Neither method makes up a row that was not observed.", "10.8")
RESPONSES_DIFFER = Mistake(
    "different responses compared", "Two likelihoods can be compared only if they describe the same responses.", "10.5"
)
MCAR_CONFUSED = Mistake(
    "MCAR confused with a gap that has a cause in the data",
    "Does the chance of that gap depend on any value in the study, seen or unseen?",
    "10.8",
)
ML_TAKEN_AS_UNBIASED = Mistake(
    "ML taken as unbiased", "Which divisor does ML use for the spread of the cluster averages?", "10.4"
)
ONLY_INTERCEPT_COUNTED = Mistake(
    "only the intercept counted",
    "Every coefficient that is fitted to the cluster averages uses up one of them.",
    "10.4",
)
BIAS_APPLIED_TO_CLUSTER_VARIANCE_ALONE = Mistake(
    "bias applied to the cluster variance alone",
    "The divisor applies to the whole variance of a cluster's average.",
    "10.4",
)
FITS_MISIDENTIFIED = Mistake(
    "ML and REML fits misidentified", "Which method gives the larger variance between clusters?", "10.3"
)
BIAS_MISATTRIBUTED = Mistake(
    "bias attributed to the wrong fit",
    "One method acts as if the fitted means were the true ones. Which way does that move its variances?",
    "10.4",
)
WRONG_FIT_FOR_TEST = Mistake(
    "wrong fit chosen for a test", "Does that test change the fixed part, or only the covariance parameters?", "10.5"
)
UNITS_EFFECT_MISJUDGED = Mistake(
    "effect of units on the likelihood misjudged",
    "Which of the two likelihoods has a term that depends on $X$?",
    "10.5",
)
BALANCE_OVERLOOKED = Mistake(
    "cluster sizes overlooked", "Do the GLS weights of these clusters depend on the estimated variances?", "10.3"
)
ICC_FROM_WRONG_FIGURES = Mistake(
    "intraclass correlation from the wrong figures",
    "Pick the fit, and square its standard deviations before you divide.",
    "10.3",
)
MECHANISM_MISNAMED = Mistake(
    "missing-data mechanism misnamed",
    "Does leaving depend on nothing, on a recorded value, or on the value that goes unrecorded?",
    "10.8",
)
MIXED_MODEL_VALIDITY_MISJUDGED = Mistake(
    "validity of the mixed model misjudged",
    "Is everything that decides who leaves in the data that the model sees?",
    "10.8",
)
SURVIVOR_BIAS_MISJUDGED = Mistake(
    "bias among the remaining subjects misjudged",
    "Ask whether those who stay are typical, and if not, which way they lean.",
    "10.8",
)
ROWS_USED_MISCOUNTED = Mistake(
    "rows used miscounted", "Ask what that method does with the recorded years of a subject who leaves.", "10.8"
)
RESIDUAL_SHARE_NOT_ADDED = Mistake(
    "residuals' share subtracted but never added", "Start from the whole variance of a cluster's average.", "10.4"
)
SLOPE_VARIANCE_NOT_RESCALED = Mistake("slope variance not rescaled", "A slope is per unit of its covariate.", "10.7")
