"""The named mistakes of chapter 2, in the order of the sections that teach them."""

from xclass.bank.common.design_mistakes import NESTING_REVERSED
from xclass.bank.common.variance_mistakes import RESIDUAL_OMITTED
from xclass.questions.base import Mistake

SEVERAL_LEVELS_AS_NESTING = Mistake(
    "several in each taken as nesting",
    "Having several of one factor in each level of the other is not enough. Has each just one home?",
    "2.2",
)
NESTING_MISREAD = Mistake(NESTING_REVERSED.name, "Take one level of each factor, and count its partners.", "2.2")
EFFECTS_MISCOUNTED = Mistake(
    "random effects miscounted", "Each group at each level has one effect, whatever label it carries.", "2.3"
)
PARAMETERS_MISCOUNTED = Mistake("parameters miscounted", "Count the distributions, and not the draws from them.", "2.3")
VARIABLE_LEVEL_CONFUSED = Mistake(
    "variable put at the wrong level", "Find the largest group within which the variable cannot change.", "2.3"
)
FIXED_PART_MISREAD = Mistake("fixed part misread", "Look at the first argument of the call.", "2.3")
LEVEL_OMITTED = Mistake(
    "a level left out", "Each level of grouping has its own random term, and one is missing.", "2.3"
)
LEVEL_ORDER_REVERSED = Mistake("levels numbered from the top", "Level 1 is a single row. Count upward from it.", "2.3")
LEVEL_3_AS_LEVEL_2 = Mistake(
    "level 3 variable put at level 2", "One of these is the same for a whole outer group.", "2.3"
)
LEVEL_1_AS_LEVEL_2 = Mistake("level 1 variable put at level 2", "One of these can change within an inner group.", "2.3")
INNER_VARIANCE_ONLY = Mistake(
    "inner variance alone on top", "Two responses in one inner group have more than that in common.", "2.4"
)
INNER_PAIR_MISJUDGED = Mistake(
    INNER_VARIANCE_ONLY.name, "List everything that two responses in one inner group have in common.", "2.4"
)
OUTER_COUNTED_TWICE = Mistake(
    "outer variance counted twice", "Write out one response. Each effect is in it once, so count each once.", "2.4"
)
INNER_NOT_SHARED = Mistake(
    "inner effect not counted as shared", "That fits a pair who have only the outer group in common.", "2.4"
)
INNER_SHARED = Mistake(
    "inner effect shared across inner groups", "Two inner groups have separate effects, even in one outer group.", "2.4"
)
THREE_LEVEL_RESIDUAL_OMITTED = Mistake(
    RESIDUAL_OMITTED.name, "A response has three random terms, and the total needs all.", "2.4"
)
SECOND_SHARED_EFFECT_IGNORED = Mistake(INNER_NOT_SHARED.name, "That pair have more than one effect in common.", "2.4")
OUTER_EFFECT_IGNORED = Mistake(
    "outer effect overlooked", "Responses in different inner groups can still have a term in common.", "2.5"
)
PAIR_MISJUDGED = Mistake("shared levels misjudged", "List the effects that this kind of pair has in common.", "2.4")
COMPONENT_MISREAD = Mistake(
    "an entry of V taken for a variance component", "Each entry of V is a sum. Of which variances?", "2.5"
)
KNOWN_EFFECT_VARIED = Mistake(
    "a given effect left to vary", "An effect that is conditioned on is a known number.", "1.3"
)
LAYOUT_MISREAD = Mistake("groups misread from V", "Sharing one more level can only add to a covariance.", "2.5")
BLOCKS_MISCOUNTED = Mistake("blocks of V miscounted", "Which groups of rows are independent of each other?", "2.5")
ALL_TO_RESIDUAL = Mistake(
    "dropped variance all sent to the residual", "In a refit, the outer variance is free to move too.", "2.6"
)
ALL_TO_OUTER = Mistake(
    "dropped variance all sent to the outer term", "Only some pairs in an outer group share an inner group.", "2.6"
)
ROW_PAIRED_WITH_ITSELF = Mistake("a row paired with itself", "Count only the other rows, on top and below.", "2.6")
DROPPED_VARIANCE_LOST = Mistake("dropped variance lost", "The responses vary as much as they did before.", "2.6")
SINGLE_ROW_EFFECT_SEPARATED = Mistake(
    "inner effect with one row kept apart from the residual",
    "An effect that is drawn afresh for each row behaves just like another term of the model.",
    "2.7",
)
CONFOUNDING_MISJUDGED = Mistake("confounding misjudged", "Look for two rows that share the inner effect.", "2.7")
MERGED_RESIDUAL_OMITTED = Mistake(RESIDUAL_OMITTED.name, "Each row still has its own residual.", "2.7")
