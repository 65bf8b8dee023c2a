"""The named mistakes of chapter 5, in the order of the sections that teach them."""

from xclass.questions.base import Mistake

NOISE_SHARED = Mistake("Poisson noise treated as shared", "Each count has Poisson noise of its own.", "5.2")
EFFECTS_ADDED_TO_RATE = Mistake(
    "effects added to the rate", "Effects add on the log scale. What do they do to the rate?", "5.3"
)
LINK_NOT_INVERTED = Mistake("answer left on the log scale", "That is a logarithm. Undo the link.", "5.3")
HALF_VARIANCE_OMITTED = Mistake("half-variance left out of the mean", "The mean of $e^u$ is not $e^0$.", "5.4")
VARIANCE_NOT_HALVED = Mistake("variance not halved in the mean", "Check the exponent in the mean of $e^u$.", "5.4")
EFFECT_OMITTED_FROM_MEAN = Mistake(
    "an effect left out of the mean", "Every random effect in the rate raises its mean.", "5.4"
)
ONE_MEAN_SQUARED = Mistake("one mean squared for the product", "The two counts have different means. Use both.", "5.5")
TOTAL_FOR_SHARED = Mistake("total variance used for shared", "Is every effect in both counts?", "5.5")
WRONG_EFFECTS_SHARED = Mistake(
    "wrong effects taken as shared", "List the labels that the two counts have in common.", "5.5"
)
MINUS_ONE_OMITTED = Mistake(
    "the minus 1 forgotten", "A mean product is not yet a covariance. What comes off it?", "5.5"
)
GAUSSIAN_FORMULA_USED = Mistake(
    "Gaussian formula used for counts", "That describes the log rates, and not the counts.", "5.5"
)
NO_SHARED_EFFECT = Mistake("covariance without a shared effect", "That cell shares neither label.", "5.5")
MEAN_OR_VARIANCE_IGNORED = Mistake(
    "means or shared variance ignored", "Both the mean and the shared variance matter.", "5.5"
)
NOISE_OMITTED = Mistake("Poisson noise left out", "A count would vary even if its rate were known.", "5.6")
MARGINAL_AS_POISSON = Mistake(
    "marginal count taken as Poisson", "The rate is random too, and that adds variance.", "5.6"
)
COUNT_PAIRED_WITH_ITSELF = Mistake("variance taken for a covariance", "That pairs the count with itself.", "5.6")
LOG_NOT_TAKEN = Mistake("exponential not undone", "That is $e^S - 1$, and you want $S$.", "5.6")
EXPOSURE_OMITTED = Mistake("exposure left out", "The expected count should grow with the amount insured.", "5.8")
EXPOSURE_NOT_LOGGED = Mistake(
    "exposure not logged", "Exposure multiplies the rate, and the formula describes the log of the rate.", "5.8"
)
OFFSET_AS_COVARIATE = Mistake(
    "offset given a coefficient", "Only one coefficient makes claims proportional to exposure.", "5.8"
)
POWER_AS_OFFSET = Mistake("estimated power fixed by an offset", "An offset has no coefficient to estimate.", "5.8")
PAIRS_COUNTED_ONCE = Mistake("each pair counted once", "Every covariance appears twice in $V$.", "5.9")
