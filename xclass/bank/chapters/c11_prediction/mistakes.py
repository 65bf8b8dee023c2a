"""The named mistakes of chapter 11."""

from xclass.questions.base import Mistake

K_INVERTED = Mistake("k inverted", "Noisier responses should earn less credibility. Which variance is on top?", "11.2")
SIZE_IGNORED = Mistake("cluster size ignored", "That is the credibility of a single response.", "11.2")
WEIGHTS_SWAPPED = Mistake(
    "Z and 1 - Z swapped", "One weight goes on the cluster's own average, and the other on the overall mean.", "11.2"
)
BLUP_FOR_MEAN = Mistake(
    "BLUP confused with the fitted mean", "One is a cluster's distance from the overall mean, and one is not.", "11.2"
)
NOT_SHRUNK = Mistake(
    "no shrinkage", "Part of a cluster's own record comes from its residuals, which will not repeat.", "11.1"
)
PERIODS_FOR_EXPOSURE = Mistake("rows counted instead of exposure", "A row can hold much experience or little.", "11.3")
PLAIN_AVERAGE = Mistake("averages not weighted", "These averages are not equally precise.", "11.3")
EBLUP_DROPPED = Mistake("EBLUP dropped", "Which of the random effects have the data told you about?", "11.5")
EBLUP_ADDED = Mistake("EBLUP used where none applies", "Does that random effect belong in this prediction?", "11.5")
RESIDUAL_KEPT = Mistake("residual kept", "A predicted value leaves out the row's own residual.", "11.5")
COVARIATE_DROPPED = Mistake("covariate left out", "The fixed part is more than the intercept.", "11.5")
ONE_BLUP_FACTOR_IGNORED = Mistake(
    "size or gap judged alone", "A BLUP is a credibility times a gap. Work out both.", "11.2"
)
OVERALL_MEAN_WEIGHTED_BY_EXPOSURE = Mistake(
    "overall mean weighted by exposure", "However large a fleet is, it is one draw of the random effect.", "11.3"
)
DF_NOT_SUBTRACTED = Mistake(
    "estimated means not allowed for", "Each mean that you estimate costs a degree of freedom.", "11.4"
)
RESIDUAL_NOT_SUBTRACTED = Mistake(
    "residual variance left in the averages", "The averages would differ even if the agencies did not.", "11.4"
)
RESIDUAL_NOT_DIVIDED = Mistake(
    "residual variance not divided by n", "What is the variance of an average of three residuals?", "11.4"
)
SLOPE_EBLUP_DROPPED = Mistake("slope's EBLUP dropped", "Each shop has two random effects.", "11.5")
SLOPE_EBLUP_NOT_MULTIPLIED = Mistake(
    "slope's EBLUP not multiplied", "A random slope is a change per unit of damage.", "11.5"
)
OUTER_EBLUP_DROPPED = Mistake(
    "outer EBLUP dropped", "An adjuster's effect is measured from that of the office.", "11.5"
)
WRONG_CLUSTER_EBLUP = Mistake(
    "another cluster's EBLUP used", "Check the office in the label of the row you used.", "11.5"
)
WRONG_LEVEL_ROW = Mistake("another level's row used", "The reference level needs no adjustment.", "11.6")
FIRST_LEVEL_TAKEN_AS_REFERENCE = Mistake("first level taken as the reference", "Which level has the zeros?", "11.6")
INTERACTION_LEFT_OUT = Mistake("interaction left out", "The slope depends on the body type too.", "11.6")
MARGINAL_MODEL_GIVEN_EBLUPS = Mistake(
    "marginal model given EBLUPs", "Which random effects does this model contain?", "11.5"
)
CORRELATION_PUT_IN_MEAN = Mistake(
    "correlation put in the mean", "Rho belongs to the covariance of the residuals.", "11.5"
)
AVERAGE_RESIDUAL_ADDED = Mistake(
    "average residual added", "That would give the shop's own record full credibility.", "11.5"
)
CROSSED_FACTOR_IGNORED = Mistake(
    "crossed BLUPs found one at a time", "Some of M1's record is due to who ran it.", "11.7"
)
RATIO_NOT_APPLIED = Mistake(
    "residual variance of another group used", "The printed Residual belongs to the stratum marked 1.", "11.4"
)
CREDIBILITY_COPIED = Mistake(
    "another cluster's credibility used", "The two clusters share $k$, but they differ in size.", "11.2"
)
CREDIBILITY_SCALED_BY_SIZE = Mistake(
    "credibility taken as proportional to size", "Credibility levels off as a cluster grows.", "11.2"
)
EFFECTS_TAKEN_AS_UNCORRELATED = Mistake(
    "covariance of the effects left out", "News about one random effect is also news about the other.", "11.7"
)
WRONG_EFFECT_PREDICTED = Mistake(
    "the other effect predicted", "Row 1 of $D$ is the intercept, and row 2 the slope.", "11.6"
)
SAS_VARIANCE_MISREAD = Mistake(
    "SAS's estimate read as a standard deviation",
    "Does a table of covariance parameters hold variances or their roots?",
    "11.6",
)
VARIANCE_SHARE_MISJUDGED = Mistake(
    "intraclass correlation misjudged", "Divide the variance between shops by the total variance.", "11.6"
)
SIZE_ORDER_MISJUDGED = Mistake(
    "prediction error misread", "What does more data do to the error of a shop's prediction?", "11.8"
)
SHRINKAGE_DIRECTION_MISJUDGED = Mistake(
    "direction of shrinkage misjudged", "An EBLUP lies between zero and the shop's average marginal residual.", "11.2"
)
EBLUP_SCALE_MISREAD = Mistake(
    "EBLUP compared with the wrong scale", "Each EBLUP has its own standard error in the same row.", "11.6"
)
