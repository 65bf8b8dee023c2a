"""The named mistakes of chapter 16, in the order of the sections that teach them."""

from xclass.questions.base import Mistake

MEANS_NOT_SUBTRACTED = Mistake(
    "product of the means not subtracted", "That is the chance of two yeses. A covariance takes one more step.", "16.1"
)
CONDITIONAL_VARIANCE_USED = Mistake(
    "conditional variance taken for the total",
    "You used the variance within a known cluster. The cluster here is picked at random.",
    "16.1",
)
MEAN_AS_VARIANCE = Mistake(
    "Poisson variance used for a yes/no response",
    "The variance of a count can equal its mean. What is the variance of a response that is 0 or 1?",
    "16.1",
)
ODDS_AS_PROBABILITY = Mistake(
    "odds confused with a probability", "Odds are yeses per no, and a probability is yeses per response.", "16.2"
)
LINK_NOT_INVERTED = Mistake("answer left on the link's scale", "That is on the scale of the link. Undo it.", "16.2")
KNOWN_EFFECTS_OMITTED = Mistake(
    "known effects left out", "The random effects are given here, so they belong in the linear predictor.", "16.2"
)
LOGISTIC_VARIANCE_OMITTED = Mistake(
    "π²/3 left out", "The latent variable has a residual too, though no printout lists it.", "16.3"
)
GAUSSIAN_FORMULA_USED = Mistake(
    "Gaussian formula used on the listed variances",
    "The listed variances are those of the random effects alone. What else makes the latent variable vary?",
    "16.3",
)
WRONG_LINK_VARIANCE = Mistake(
    "the other link's residual variance used", "Each link has its own residual variance. Which link is this?", "16.3"
)
WRONG_EFFECTS_SHARED = Mistake(
    "wrong effects counted as shared", "List the effects of each response, and keep those in both lists.", "16.3"
)
OTHER_VARIANCE_OMITTED = Mistake(
    "a random effect left out of the total", "The total has every random effect in it, shared or not.", "16.3"
)
CONDITIONAL_AS_MARGINAL = Mistake(
    "conditional value read as marginal",
    "That holds with the random effects fixed. Here they are averaged over.",
    "16.4",
)
ROOT_OMITTED = Mistake(
    "variance used to standardize", "A normal variable is standardized by its standard deviation.", "16.4"
)
WRONG_TAIL = Mistake("wrong tail of the normal table", "Should this probability be above or below one half?", "16.4")
CONDITIONAL_RATIO_AS_MARGINAL = Mistake(
    "conditional odds ratio read as marginal",
    "The model's odds ratio compares two responses with the same random effects. Does it survive averaging?",
    "16.5",
)
MARGINAL_RATIO_AS_CONDITIONAL = Mistake(
    "marginal odds ratio read as conditional",
    "Nothing is averaged here. Subtract the two log odds, and see what cancels.",
    "16.5",
)
OFFICE_DIFFERENCE_MISJUDGED = Mistake(
    "difference between clusters misjudged",
    "Write both log odds, each with its own office's effect, and subtract.",
    "16.5",
)
ODDS_AVERAGED = Mistake("odds averaged", "Shares of a population average as probabilities, not as odds.", "16.5")
RISK_RATIO_AS_ODDS_RATIO = Mistake(
    "ratio of probabilities read as an odds ratio", "Turn each probability into odds before you divide.", "16.5"
)
RATIO_INFLATED = Mistake(
    "random effects thought to strengthen a ratio", "Do random effects make the curve steeper, or flatter?", "16.5"
)
RATIO_ERASED = Mistake(
    "random effects thought to cancel a coefficient",
    "The covariate moves the probability the same way in every cluster.",
    "16.5",
)
LATENT_AS_RESPONSE = Mistake(
    "latent correlation read as the responses'",
    "That uses the correlation of the latent variables. Cutting them into yes and no changes it.",
    "16.6",
)
DEGREES_USED = Mistake("arcsine taken in degrees", "Set the calculator to radians.", "16.6")
COVARIANCE_AS_CORRELATION = Mistake(
    "covariance given for a correlation", "Divide by the variance of one response.", "16.6"
)
PAIRS_COUNTED_ONCE = Mistake(
    "each pair counted once", "The variance of a total adds every entry of $V$, on both sides of the diagonal.", "16.6"
)
REPEATED_FACTOR_REJECTED = Mistake(
    "a repeated factor thought unidentified",
    "Count the rows at one level of that term. Are there two whose agreement could be measured?",
    "16.8",
)
SINGLE_ROWS_ACCEPTED = Mistake(
    "one row per level thought informative", "Count the rows at one level of each term, interactions included.", "16.8"
)
