"""The named mistakes of chapter 7, in the order of the sections that teach them."""

from xclass.questions.base import Mistake

SQUARE_NOT_HALVED = Mistake(
    "squared difference not halved", "A difference holds two draws of each term left in it.", "7.1"
)
RESIDUAL_NOT_SUBTRACTED = Mistake(
    "residual not taken off", "The residuals alone would make these differ. Allow for that.", "7.1"
)
ROOT_NOT_TAKEN = Mistake("square root not taken", "You have worked with a variance where its root is needed.", "7.1")
RESIDUAL_NOISE_IGNORED = Mistake("noise of the residual ignored", "A known variance still adds noise.", "7.1")
CELL_PAIRS_COUNTED = Mistake(
    "same-cell pairs counted", "Two claims in one cell share both factors, not just one.", "7.2"
)
CELLS_FOR_PAIRS = Mistake("cells counted, not pairs", "An away claim pairs with each claim in a home cell.", "7.2")
ONE_DIRECTION_COUNTED = Mistake("only one direction counted", "Look down columns as well as along rows.", "7.2")
IDENTIFIED_AS_PRECISE = Mistake("identified taken as well estimated", "How many claims tell the two apart?", "7.3")
ROW_COUNT_AS_SUFFICIENT = Mistake("many rows taken as enough", "Does any pair share one factor alone?", "7.3")
WEAK_AS_UNIDENTIFIED = Mistake("weak taken as not identified", "One claim can tilt the likelihood a little.", "7.3")
SPARSE_AS_WEAK = Mistake("small cells taken as weak evidence", "Count the pairs that share one factor alone.", "7.3")
DROP_NOT_DOUBLED = Mistake("drop not doubled", "It is twice the drop that is compared with 3.84.", "7.4")
CUTOFF_HALVED_TWICE = Mistake("cutoff halved twice", "Double the drop or halve 3.84, but not both.", "7.4")
ESTIMATES_AS_INDEPENDENT = Mistake("estimates taken as independent", "Their errors tend to cancel.", "7.5")
STANDARD_ERRORS_ADDED = Mistake("standard errors added", "Work with variances, then take a root.", "7.5")
COVARIANCE_COUNTED_ONCE = Mistake("covariance counted once", "The variance of a sum has it twice.", "7.5")
ZERO_ESTIMATE_AS_PROOF = Mistake(
    "zero estimate taken as proof", "Studies with a real variance often estimate it as 0.", "7.6"
)
ONE_LIMIT_USED = Mistake("only one limit used", "A large negative difference has a large square.", "7.6")
COMPLEMENT_GIVEN = Mistake("chance of a positive estimate", "It is small differences that give 0.", "7.6")
RESIDUAL_NOT_DIVIDED = Mistake(
    "residual not divided by the cluster size", "An average of residuals varies less than one residual.", "7.6"
)
NEGATIVE_VARIANCE_REPORTED = Mistake("negative variance reported", "Which values can a variance take?", "7.6")
BOUNDARY_AS_UNIDENTIFIED = Mistake(
    "boundary taken as not identified", "Other responses could give a positive estimate.", "7.6"
)
ZERO_AS_EQUAL_MEANS = Mistake(
    "zero estimate taken as equal averages", "Sampling variation alone makes averages differ.", "7.6"
)
BOUNDARY_AS_FAILURE = Mistake("boundary taken as a failed fit", "What model is left when that variance is 0?", "7.6")
BOUNDARY_MISREAD = Mistake(
    "boundary estimate misread",
    "Compare the two standard deviations. What does the first say about the clusters?",
    "7.6",
)
PRINTED_SD_AS_VARIANCE = Mistake(
    "printed standard deviation used as a variance", "Square each standard deviation before you add or divide.", "7.6"
)
ESTIMATE_FOR_INTERVAL = Mistake(
    "estimate taken for the only plausible value",
    "Use the interval, and note whether it is for a variance or its root.",
    "7.6",
)
ZEROS_IGNORED = Mistake("zeros taken as harmless", "Each 0 now counts as a claim settled at once.", "7.7")
ZERO_DEVIATIONS_OMITTED = Mistake("zeros taken to add no spread", "How far is 0 from the mean?", "7.7")
SUBOPTIMAL_CELL_CHOSEN = Mistake(
    "any empty cell taken as best", "That helps, but another cell has more claims in line.", "7.8"
)
CONTRAST_ACROSS_COMPONENTS = Mistake(
    "contrast across pieces", "Is there a chain of filled cells from that row to that column?", "7.8"
)
CONTRAST_REVERSED = Mistake("contrast reversed", "Check which shop is the slower.", "7.8")
SHOP_DIFFERENCE_IGNORED = Mistake("shop difference ignored", "The two shops differ too.", "7.8")
PRIOR_IGNORED = Mistake("prior ignored", "A posterior is the prior times the likelihood, rescaled.", "7.8")
LOG_LIKELIHOOD_AS_LIKELIHOOD = Mistake("log-likelihood used as a likelihood", "Undo the logarithm first.", "7.8")
ODDS_AS_PROBABILITY = Mistake("odds given for a probability", "One step is left.", "7.8")
EMPTY_CELL_AS_NEW_LEVEL = Mistake("empty cell taken as a new level", "Both levels were seen in other cells.", "7.9")
SHOP_EFFECT_OMITTED = Mistake("shop effect dropped", "The shop is known from its other claims.", "7.9")
ADJUSTER_EFFECT_OMITTED = Mistake("adjuster effect dropped", "The adjuster is known from other claims.", "7.9")
