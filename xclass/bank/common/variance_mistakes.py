"""Mistakes about variances, covariances and covariance parameters that several chapters name."""

from xclass.questions.base import Mistake

SD_AS_VARIANCE = Mistake(
    "standard deviation used as a variance",
    "Variances add, and standard deviations do not. Check which of the two each number is.",
    "1.4",
)
RESIDUAL_OMITTED = Mistake(
    "residual left out of the total", "A response varies for two reasons, and you have counted only one.", "1.4"
)
CLUSTER_VARIANCE_OMITTED = Mistake(
    "cluster variance left out of the total",
    "A response picked at random comes from a cluster picked at random, and clusters differ.",
    "1.3",
)
RESIDUAL_SHARED = Mistake(
    "residual treated as shared",
    "Each response has a residual of its own. Ask which terms the two have in common.",
    "1.2",
)
SHARED_EFFECT_IGNORED = Mistake(
    "shared effect ignored",
    "That would be right if the responses were independent. Do they have a term in common?",
    "1.2",
)
SHARED_ACROSS_CLUSTERS = Mistake(
    "effect shared across clusters",
    "The effects of two clusters have the same variance, but they are separate draws.",
    "1.2",
)
CORRELATION_FOR_COVARIANCE = Mistake(
    "correlation given for a covariance", "A covariance is not divided by the total variance.", "1.4"
)
COVARIANCE_PARAMETER_OMITTED = Mistake(
    "covariance in D forgotten", "Random effects of one cluster can be correlated with each other.", "8.7"
)
CROSS_TERM_OMITTED = Mistake(
    "the 2t term dropped", "The intercept and the slope are correlated. Where does their covariance go?", "9.3"
)
RATIO_NOT_SQUARED = Mistake(
    "ratio of standard deviations not squared", "What nlme prints multiplies the residual's standard deviation.", "9.5"
)
VARIANCE_AS_SD = Mistake("variance given for a standard deviation", "One step is left.", "1.4")
VARIANCE_AS_COVARIANCE = Mistake("variance taken for a covariance", "That entry pairs a row with itself.", "1.5")
SHARING_MISJUDGED = Mistake(
    "shared terms misjudged", "Write out the responses involved, and mark each random term that is repeated.", "1.2"
)
