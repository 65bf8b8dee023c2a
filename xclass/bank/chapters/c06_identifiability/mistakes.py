"""The named mistakes of chapter 6, in the order of the sections that teach them."""

from xclass.questions.base import Mistake

REPLICATES_ASSUMED_SUFFICIENT = Mistake(
    "more replicates will separate them",
    "Repeating a cell helps only if a same-cell pair is all that is missing.",
    "6.1",
)
CONFOUNDED_FACTOR_IGNORED = Mistake(
    "a factor that comes along overlooked", "In this design, what else must those two share?", "6.1"
)
RESIDUAL_MERGED = Mistake("residual merged despite replicates", "Replicates pin the residual variance down.", "6.1")
TERMS_ASSUMED_ESTIMABLE = Mistake(
    "two terms taken as two estimable variances",
    "The formula has a term for each factor, but does the design have the pairs to tell them apart?",
    "6.2",
)
ALGORITHM_BLAMED = Mistake(
    "the algorithm blamed for the design", "Several sets of variances fit equally well, however hard you search.", "6.2"
)
TOTAL_VARIANCE_ONLY = Mistake("only the total variance considered", "V holds covariances as well as variances.", "6.2")
SAME_CORRELATIONS_AS_SAME_V = Mistake(
    "same correlations taken for the same V", "Compare the variances of the responses too.", "6.2"
)
WRONG_VARIANCES_MERGED = Mistake(
    "wrong variances merged", "List the kinds of pair that occur, and write down the covariance of each.", "6.3"
)
PAIR_KIND_MISSED = Mistake(
    "a kind of pair overlooked", "Look inside each cell, along each row and down each column.", "6.3"
)
ABSENT_PAIR_KIND_COUNTED = Mistake(
    "a kind of pair counted that does not occur",
    "For each kind you counted, point to two responses that make it.",
    "6.3",
)
NO_NEW_PAIR_KIND = Mistake(
    "more data taken for new information", "That adds data, but list the kinds of pair again. Are there enough?", "6.3"
)
CELL_COVARIANCE_AS_VARIANCE = Mistake(
    "same-cell covariance taken for one variance", "A same-cell pair shares two effects.", "6.3"
)
RESIDUAL_LEFT_IN_FACTOR = Mistake("residual left in a factor's variance", "The total also holds the residual.", "6.3")
FACTOR_SUBTRACTED_TWICE = Mistake(
    "one factor subtracted twice", "The same-cell covariance already holds both factors.", "6.3"
)
FACTOR_LEFT_IN_RESIDUAL = Mistake("one factor left in the residual", "Both factors' variances must come off.", "6.3")
DIAGONAL_EQUATION_OMITTED = Mistake(
    "the diagonal's equation forgotten", "The variance of one response is an equation too.", "6.3"
)
COVARIANCES_MULTIPLIED = Mistake("covariances multiplied", "The variances of shared effects add.", "6.3")
EMPTY_CELLS_AS_UNIDENTIFIED = Mistake(
    "empty cells mean it cannot be fitted", "Look at what the filled cells share, and not at how many are empty.", "6.4"
)
DISCONNECTED_AS_UNIDENTIFIED = Mistake(
    "disconnected means unidentified",
    "The pairs that you need can lie inside a piece, with no path between pieces.",
    "6.4",
)
COMPONENTS_JOINED = Mistake(
    "pieces joined to identify the model", "That is identified, but it joins two pieces, and it need not.", "6.4"
)
FULL_RANK_AS_IDENTIFIED = Mistake(
    "rank 3 taken as identified",
    "The patterns have rank 3, but what does the intercept do to a factor with one level?",
    "6.5",
)
DIFFERENCE_VARIANCE_NOT_HALVED = Mistake(
    "variance of a difference not halved", "An unshared effect enters once from each response.", "6.5"
)
SHARED_EFFECT_NOT_CANCELED = Mistake(
    "shared effect kept in a difference", "What two responses share cancels when you subtract.", "6.5"
)
REDUNDANT_RESPONSE_CHOSEN = Mistake(
    "a spare response taken as essential",
    "Take that response out and list the pairs again. Are three kinds left?",
    "6.6",
)
PAIR_KINDS_MISJUDGED = Mistake(
    "new kinds of pair misjudged", "Add these responses to a small table. What does each share with the others?", "6.6"
)
INTERACTION_EQUATION_OMITTED = Mistake(
    "interaction taken to need no more pairs",
    "That would do for three variances. A fourth needs another equation.",
    "6.7",
)
DISCREPANCY_AS_TEST = Mistake(
    "a gap in the summaries taken as a test", "How far might these three averages be off by chance?", "6.7"
)
GAP_DISMISSED = Mistake("a gap dismissed as chance", "A gap is small only beside its standard error.", "6.7")
STANDARD_ERROR_OVERLOOKED = Mistake(
    "a standard error overlooked", "What does the spread of the simulated gaps measure?", "6.7"
)
OBSERVED_AS_IMPLIED = Mistake("summary taken for the model's value", "Use the first two figures alone.", "6.7")
CELL_COVARIANCE_AS_INTERACTION = Mistake(
    "interaction taken as the whole covariance", "A same-cell pair shares three effects now.", "6.7"
)
FACTOR_LEFT_IN_INTERACTION = Mistake(
    "one factor left in the interaction", "Both factors' variances must come off.", "6.7"
)
OVERDETERMINED_AS_UNIDENTIFIED = Mistake(
    "a spare equation taken for a missing one", "Unidentified means too few equations.", "6.7"
)
