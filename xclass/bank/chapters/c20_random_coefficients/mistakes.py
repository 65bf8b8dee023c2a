"""The mistakes that chapter 20's exercises name."""

from xclass.questions.base import Mistake

LINEAR_COEFFICIENT_AS_SLOPE = Mistake(
    "linear coefficient taken as the slope", "On a curve, the slope depends on the time.", "20.1"
)
DERIVATIVE_FACTOR_OMITTED = Mistake("factor 2 dropped from the derivative", "Differentiate $t^2$ again.", "20.1")
HEIGHT_FOR_SLOPE = Mistake("height given for a slope", "The question asks how fast the curve is changing.", "20.1")
TIME_NOT_SQUARED = Mistake("time not squared", "What does the last coefficient multiply?", "20.1")

CURVATURE_MISREAD = Mistake("curvature misread", "Lay a ruler along the middle of each bundle of lines.", "20.2")
GROUP_GROWTH_MISREAD = Mistake(
    "difference in growth misread", "Compare the two panels' average rise from the first time to the last.", "20.2"
)
STARTING_GAP_MISREAD = Mistake("group coefficient misread", "At which time does it compare the groups?", "20.7")
INTERCEPT_SPREAD_MISREAD = Mistake("spread of intercepts misread", "Within one panel, look at time 0 alone.", "20.2")
SLOPE_SPREAD_MISREAD = Mistake("spread of slopes misread", "Within one panel, are the lines parallel?", "20.2")
VARIANCE_TREND_MISREAD = Mistake(
    "change in variance misread", "Within one panel, compare the width of the bundle at its two ends.", "20.9"
)

CROSS_LEVEL_TERMS_MISPLACED = Mistake(
    "cross-level terms misplaced",
    "A term in a level 2 equation is multiplied by whatever its coefficient multiplies.",
    "20.3",
)
RANDOM_TERMS_MISPLACED = Mistake("random terms misplaced", "Which of the level 2 equations have a $u$?", "20.3")
PARAMETERS_MISCOUNTED = Mistake(
    "covariance parameters miscounted", "Count the standard deviations and the correlations in the printout.", "20.3"
)

DETERMINANT_MISJUDGED = Mistake(
    "determinant misjudged", "Each correlation is possible alone. Keep the signs when you multiply all three.", "20.4"
)
WRONG_REMEDY = Mistake(
    "wrong remedy for D", "Look at how time is coded, and at how much each effect can add to a response.", "20.4"
)

WRONG_MIXTURE = Mistake("mixture for a smaller D", "How many covariances go with the quadratic term?", "20.5")
NULL_DISTRIBUTION_MISJUDGED = Mistake(
    "null distribution misjudged", "How many parameters does the smaller model lack, and is one a variance?", "20.5"
)
COEFFICIENTS_MISCOUNTED = Mistake(
    "tested coefficients miscounted",
    "Write the gap between the curves, and see which coefficients must vanish.",
    "20.6",
)
CURVATURE_TEST_MISJUDGED = Mistake(
    "difference in curvature misjudged", "One row of the largest fixed part compares the groups' curvatures.", "20.6"
)
METHOD_MISJUDGED = Mistake("ML and REML misjudged", "Do the two models have the same fixed part?", "20.6")

GAP_AT_TIME_ZERO = Mistake("gap at time zero given", "The group's own coefficient describes one time only.", "20.7")
QUADRATIC_GAP_OMITTED = Mistake("quadratic interaction left out", "Three rows name the group.", "20.7")
STARTING_GAP_OMITTED = Mistake("starting gap left out", "The groups may already differ at time zero.", "20.7")
GROUP_TERMS_MISAPPLIED = Mistake("group's coefficients misapplied", "Is this subject in the reference group?", "20.7")
EBLUPS_OMITTED = Mistake("EBLUPs left out", "This subject has a curve of its own.", "20.7")
INTERCEPT_EBLUP_IN_SLOPE = Mistake(
    "intercept's EBLUP added to a slope", "Raising a whole curve does not make it steeper.", "20.7"
)
TURNING_POINT_MISJUDGED = Mistake("turning point misjudged", "Set the slope of that group's curve to zero.", "20.1")
CORRELATION_MISREAD = Mistake(
    "correlation in D misread", "Find the row and the column of the two effects under `Corr`.", "20.9"
)

CENTERED_INTERCEPT = Mistake(
    "centered intercept misjudged", "It is the reference curve's height at the center.", "20.8"
)
CENTERED_SLOPE = Mistake("centered slope misjudged", "It is the reference curve's slope at the center.", "20.8")
CENTERED_GAP = Mistake(
    "centered group coefficient misjudged", "It is the gap between the groups at the center.", "20.8"
)
CENTERED_INTERACTION = Mistake(
    "centered interaction misjudged", "Is the difference between the groups' slopes the same at all times?", "20.8"
)
CENTERED_CURVATURE = Mistake("centered curvature misjudged", "Expand $b_2(s + c)^2$, and collect $s^2$.", "20.8")
CENTERED_VARIANCE = Mistake(
    "centered intercept variance misjudged", "The new random intercept is $u_0 + c\\,u_1$.", "20.8"
)
CENTERED_COVARIANCE = Mistake("centered covariance misjudged", "Multiply $u_0 + c\\,u_1$ by $u_1$.", "20.8")
CENTERED_FIT = Mistake("effect of centering on the fit misjudged", "Do the fitted curves move?", "20.8")
CENTER_SIGN_REVERSED = Mistake("centered in the wrong direction", "At what original time is the new time zero?", "20.8")

COVARIANCES_OMITTED = Mistake("covariances in D left out", "The random effects are correlated.", "20.9")
COVARIANCES_NOT_DOUBLED = Mistake("covariances counted once", "Each pair appears twice when a sum is squared.", "20.9")
QUADRATIC_EFFECT_OMITTED = Mistake(
    "random quadratic term left out", "Its standard deviation is small, but what multiplies it?", "20.9"
)
MULTIPLIERS_NOT_SQUARED = Mistake(
    "multipliers not squared", "The variance of a multiple of $u$ has the square of that multiple.", "20.9"
)

RESIDUALS_MISREAD = Mistake(
    "residuals against time misread",
    "Follow the centers of the boxes in each panel first, and then compare their heights.",
    "20.10",
)
EBLUP_TREND_MISREAD = Mistake(
    "trend in the EBLUPs misread", "Judge each panel alone, by its tilt and not by the numbers on its axis.", "20.10"
)
