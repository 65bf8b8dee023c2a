"""The named mistakes of chapter 4, in the order of the sections that teach them."""

from xclass.questions.base import Mistake

CORRELATION_AS_TRANSITIVE = Mistake(
    "correlation passed along a chain", "A third response may link the two, but is any random term in both?", "4.1"
)
SHARED_LEVEL_IGNORED = Mistake("shared level overlooked", "Those two cells have a level in common.", "4.1")
TABLE_AS_PROOF = Mistake(
    "a table taken as proof of nesting", "Could a combination be possible, and not yet seen?", "4.2"
)
NESTING_DIRECTION_REVERSED = Mistake(
    "nesting read the wrong way around", "It is the inner levels that have one partner each.", "4.2"
)
EMPTY_CELLS_AS_NESTING = Mistake(
    "empty cells taken as nesting", "Count the partners of every row, and then of every column.", "4.2"
)
NESTED_AS_CROSSED = Mistake(
    "one direction taken as crossing", "Outer levels have several partners under nesting too.", "4.2"
)
CELLS_FOR_RESPONSES = Mistake("cells counted for responses", "A filled cell can hold more than one response.", "4.3")
EDGE_PER_RESPONSE = Mistake("an edge for each response", "Responses in one cell lie on the same edge.", "4.3")
LEVELS_FROM_DIFFERENT_ROWS = Mistake(
    "levels read from different rows", "Both levels occur, but do they occur in the same row?", "4.3"
)
INCIDENCE_MISREAD = Mistake("incidence matrix misread", "Count the rows that have a 1 for both of those levels.", "4.3")
WRONG_FACTOR_SHARED = Mistake("wrong factor taken as shared", "Check which of the two labels is the same.", "4.4")
PAIRS_COUNTED_TWICE = Mistake(
    "each pair counted twice", "The first with the second is the second with the first.", "4.4"
)
CELL_PAIRS_RECOUNTED = Mistake(
    "same-cell pairs counted again", "A pair in one cell is in a row and in a column too.", "4.4"
)
REPLICATE_AS_EDGE = Mistake(
    "replicate taken as a new link", "A response in a filled cell thickens an edge, but adds no new one.", "4.6"
)
COMPONENT_LEFT_DISCONNECTED = Mistake(
    "a piece left unconnected", "Follow the paths again: some levels cannot reach others.", "4.6"
)
SINGLE_PARTNER_LEVEL_MISSED = Mistake(
    "level with one partner missed", "Count the filled cells in every row and every column.", "4.6"
)
FACTOR_DROPPED = Mistake("crossed factor dropped", "Both factors have effects, and you have counted only one.", "4.7")
CELL_EFFECT_ONLY = Mistake(
    "cell made the only random effect", "Responses in different cells can still have a level in common.", "4.7"
)
INCOMPLETE_AS_NESTED = Mistake(
    "incomplete crossing treated as nesting", "A level keeps its effect when it meets a different partner.", "4.7"
)
TERMS_MISREAD = Mistake(
    "shortcut's terms misread", "Take each kind of pair, and ask which of her terms it shares.", "4.7"
)
CELL_PAIRS_AS_LOST = Mistake(
    "same-cell pairs counted as lost", "Two responses in one cell share every term she has.", "4.7"
)
INDEPENDENT_PAIRS_AS_LOST = Mistake(
    "independent pairs counted as lost", "Some pairs are uncorrelated in the true model too.", "4.7"
)
INTERACTION_MISJUDGED = Mistake(
    "cell effect misjudged", "Read again what is said about particular combinations.", "4.7"
)
COVARIATE_LEVEL_MISREAD = Mistake(
    "covariate given the wrong subscripts", "A covariate carries the subscripts of whatever it is measured on.", "4.7"
)
SHARING_MISJUDGED = Mistake(
    "shared terms misjudged", "Take each kind of pair, and list the random terms that are in both responses.", "4.4"
)
COVARIANCES_COUNTED_ONCE = Mistake(
    "each covariance counted once", "Every pair appears in V on both sides of the diagonal.", "4.7"
)
STRUCTURAL_AS_INCIDENTAL = Mistake(
    "structural and incidental gaps confused", "Ask whether the combination could occur.", "4.8"
)
INCIDENTAL_AS_STRUCTURAL = Mistake("incidental gap taken as structural", "Could more data fill that cell?", "4.8")
MISSINGNESS_CAUSE_IGNORED = Mistake(
    "reason for the gaps ignored", "Would a different response have been recorded?", "4.8"
)
