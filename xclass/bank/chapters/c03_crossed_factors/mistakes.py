"""The named mistakes of chapter 3, in the order of the sections that teach them."""

from xclass.questions.base import Mistake

BOTH_SHARED = Mistake(
    "both crossed effects counted as shared", "With crossed factors, one label can match without the other.", "3.1"
)
WRONG_FACTOR_VARIANCE = Mistake(
    "the other factor's variance used", "Check which of the two labels the rows share.", "3.1"
)
COVARIANCE_AS_TRANSITIVE = Mistake(
    "covariance passed along a chain",
    "A third response may share something with each of these two. Do they share anything with each other?",
    "3.1",
)
NESTED_AS_CROSSED = Mistake(
    "one direction taken for crossing", "Crossing needs several partners in both directions. Check the other.", "3.2"
)
EMPTY_CELLS_AS_NESTING = Mistake(
    "empty cells taken for nesting", "An empty cell is not enough. Count each level's partners.", "3.2"
)
CROSSED_AS_RANDOM = Mistake(
    "crossed taken to mean random", "Crossing says how levels meet, not how they were chosen.", "3.2"
)
FACTOR_KIND_CONFUSED = Mistake(
    "fixed and random factors confused", "Would fresh levels of this factor do just as well in a repeat?", "1.7"
)
PAIR_MISJUDGED = Mistake("shared labels misjudged", "Check each label separately, and list what the pair share.", "3.3")
TOTAL_MISJUDGED = Mistake("total variance misjudged", "List every random term that one response contains.", "3.3")
CANCELLATION_MISJUDGED = Mistake(
    "cancellation misjudged", "An effect cancels only if the very same draw is on both sides.", "3.3"
)
ONE_SIDE_COUNTED = Mistake("only one side of a difference counted", "Both averages are uncertain.", "3.3")
CROSSED_FACTOR_OMITTED = Mistake(
    "a crossed factor left out of the total", "Every response contains all the terms, shared or not.", "3.3"
)
CROSSED_AS_NESTED = Mistake(
    "crossed factors treated as nested",
    "One level of each factor turns up under several levels of the other, and takes its effect along.",
    "3.4",
)
INTERACTION_OMITTED = Mistake("interaction left out", "A pairing can have an effect of its own.", "3.5")
INTERACTION_ONLY = Mistake(
    "interaction taken to include the main effects", "The term for the pairing does not replace the others.", "3.5"
)
INTERACTION_SHARED = Mistake(
    "interaction shared outside the cell", "Two rows share the interaction only if both labels match.", "3.5"
)
INTERACTION_KIND_CONFUSED = Mistake(
    "fixed and random interactions confused", "Would a repeat of the study bring new pairings of these two?", "3.5"
)
CELL_MISJUDGED = Mistake("terms of a cell misjudged", "Check whether the pairing has a term of its own.", "3.5")
PARAMETERS_MISCOUNTED = Mistake("parameters miscounted", "Count the random terms, and not their levels.", "3.5")
COVARIATE_LEVEL_CONFUSED = Mistake(
    "covariate given the wrong subscripts", "Ask which labels must change for the covariate to change.", "3.6"
)
VARIANCES_COUNTED = Mistake("variances counted instead of effects", "Each term has one effect for every level.", "3.6")
SLASH_AS_ONE_TERM = Mistake("slash read as one term", "The slash is short for two terms.", "3.6")
REUSED_IDS_AS_CROSSED = Mistake(
    "recycled ids treated as crossed", "Does the same id mean the same thing wherever it appears?", "3.7"
)
CORRECT_ENTRY_CHOSEN = Mistake(
    "a sound entry taken for a false one", "Those rows really share just what the entry says.", "3.7"
)
NESTING_ASSUMED_DETECTED = Mistake(
    "software expected to spot the nesting", "The software sees labels, not people.", "3.7"
)
