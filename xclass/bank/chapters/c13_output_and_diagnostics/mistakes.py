"""The named mistakes of chapter 13."""

from xclass.questions.base import Mistake

SD_AS_VARIANCE = Mistake(
    "standard deviation used as a variance", "The printout gives standard deviations, not variances.", "13.2"
)
STDDEV_COLUMNS_SWAPPED = Mistake(
    "residual and intercept swapped", "Check which heading each StdDev stands under.", "13.2"
)
CONTRAST_AS_MEAN = Mistake(
    "contrast read as a mean", "One plan has no row. What are the other plans' rows measured from?", "13.3"
)
FIXED_CORRELATION_AS_D = Mistake(
    "correlation of the fixed effects read as D",
    "The printout has two kinds of correlation. One describes shops, and the other describes estimates.",
    "13.3",
)
SE_AS_SD = Mistake(
    "standard error read as the spread of the shops",
    "A Std.Error says how well a coefficient is known, not how much shops differ.",
    "13.3",
)
RESIDUALS_CONFUSED = Mistake(
    "marginal and conditional residuals confused", "Ask whether the shop's EBLUP should be subtracted.", "13.4"
)
DIVIDED_BY_VARIANCE = Mistake(
    "residual divided by a variance", "A standardized residual has no units. What has the units of a residual?", "13.4"
)
PARAMETERS_MISSED = Mistake(
    "covariance parameters not all counted", "Every estimate in the random effects block is a parameter too.", "13.1"
)
PARALLEL_AS_SLOPE = Mistake(
    "parallel profiles read as a random slope", "Do the lines differ in steepness by more than their wiggles?", "13.7"
)
REFERENCE_LEVEL_MEAN_GIVEN = Mistake("reference level's mean given", "That is the mean for a different plan.", "13.3")
SLOPE_LEFT_OUT = Mistake("slope left out", "The intercept refers to month 0.", "13.3")
WRONG_REFERENCE_LEVEL = Mistake("wrong reference level", "That row compares Independent with another plan.", "13.3")
RESIDUAL_SIGN_REVERSED = Mistake(
    "fitted less observed", "A residual is positive when the response is above its fit.", "13.4"
)
EBLUP_ADDED_TO_RESIDUAL = Mistake("EBLUP added to the residual", "The EBLUP is part of the fitted value.", "13.4")
CORRELATION_GIVEN_FOR_COVARIANCE = Mistake("correlation given for a covariance", "D holds covariances.", "13.2")
ESTIMATES_TAKEN_AS_INDEPENDENT = Mistake("estimates taken as independent", "The two estimates are correlated.", "13.3")
DF_FROM_WRONG_LEVEL = Mistake(
    "degrees of freedom from the wrong level", "Does this covariate vary within a shop, or only between?", "13.3"
)
FACTOR_2_MISSED_IN_AIC = Mistake("factor 2 missed in AIC", "Each parameter costs 2.", "13.1")
COEFFICIENTS_NOT_SUBTRACTED = Mistake(
    "coefficients not subtracted", "Each coefficient at that level uses one up.", "13.3"
)
DF_CLUSTERS_IGNORED = Mistake("clusters ignored in degrees of freedom", "Each shop uses one up.", "13.3")
STANDARDIZED_TAKEN_AS_NORMALIZED = Mistake(
    "standardized taken as normalized", "Part of it was foreseeable from month 3.", "13.4"
)
INNOVATION_NOT_RESCALED = Mistake("new part not rescaled", "The new part varies less than a whole residual.", "13.4")
DIRECTION_OF_SKEW_REVERSED = Mistake("direction of skew reversed", "A skew is named for its long tail.", "13.6")
HEAVY_TAILS_READ_AS_LIGHT = Mistake(
    "heavy tails read as light", "Are the ends nearer to zero than the line, or farther?", "13.6"
)
COOK_DISTANCE_NOT_SQUARED = Mistake("Cook's distance not squared", "One step is left.", "13.9")
CHANGE_NOT_PUT_IN_STANDARD_ERRORS = Mistake("change not put in standard errors", "Divide before you square.", "13.9")
RATIO_INVERTED = Mistake("ratio inverted", "Does the variance rise or fall without it?", "13.9")
PATTERN_OVERLOOKED = Mistake("pattern overlooked", "One panel is not a level band of even width.", "13.5")
FALSE_CURVATURE = Mistake("curve seen in a level band", "Against month, does the middle of the band move?", "13.5")
FALSE_VARIANCE_TREND = Mistake("fan seen in an even band", "Against month, does the width of the band change?", "13.5")
FALSE_GROUP_VARIANCES = Mistake(
    "equal spreads read as unequal", "Compare the heights of the two plans' clouds.", "13.5"
)
FALSE_SERIAL_CORRELATION = Mistake(
    "serial correlation blamed too soon",
    "That needs a tilted cloud in the last panel, with no fault in the mean to explain it.",
    "13.5",
)
FIXED_SLOPE_MISJUDGED = Mistake("fixed slope misjudged", "Follow the middle of the bundle. Is it level?", "13.7")
RANDOM_SLOPE_OVERLOOKED = Mistake("random slope overlooked", "Do the shops all change at the same rate?", "13.7")
RANDOM_INTERCEPT_MISJUDGED = Mistake(
    "random intercept misjudged", "Look at month 0. Do the shops start together?", "13.7"
)
EBLUP_PATTERN_OVERLOOKED = Mistake(
    "pattern in the EBLUPs or residuals overlooked", "One panel has a feature too large for chance.", "13.8"
)
OUTLYING_CLUSTER_MISJUDGED = Mistake(
    "outlying cluster misjudged", "An odd shop would be a lone point among the EBLUPs.", "13.8"
)
OUTLYING_ROW_MISJUDGED = Mistake(
    "outlying row misjudged", "An odd response would be a lone point among the residuals.", "13.8"
)
FALSE_EBLUP_TREND = Mistake("trend seen in level EBLUPs", "Do the EBLUPs really rise or fall with size?", "13.8")
FALSE_BIMODALITY = Mistake(
    "clumps seen in smooth EBLUPs", "Two groups would leave a wide gap, with many shops on each side.", "13.8"
)
PHI_TAKEN_AS_WHOLE_CORRELATION = Mistake(
    "Phi taken as the whole correlation", "The two responses share a shop too.", "13.2"
)
LAG_IGNORED = Mistake("lag ignored", "Phi is for neighboring months.", "13.2")
CORRELATION_BLOCK_IGNORED = Mistake("correlation block ignored", "These residuals are not independent.", "13.2")
RATIO_NOT_SQUARED = Mistake("ratio of standard deviations not squared", "The ratio multiplies a StdDev.", "13.2")
VARIANCE_FUNCTION_IGNORED = Mistake(
    "variance function ignored", "The printed residual StdDev does not apply to every row.", "13.2"
)
STANDARDIZED_RESIDUAL_READ_IN_DAYS = Mistake(
    "standardized residual read in days", "The block of residuals has been divided by something.", "13.4"
)
HETEROSCEDASTICITY_MISJUDGED = Mistake(
    "heteroscedasticity misjudged", "Heteroscedastic means unequal in spread. Compare spreads, not centers.", "13.5"
)
SPREADS_MISCOMPARED = Mistake(
    "spreads compared wrongly",
    "A box's height is proportional to a standard deviation, whose square is the variance.",
    "13.5",
)
MEAN_STRUCTURE_MISJUDGED = Mistake(
    "fixed part misjudged", "Follow the center of the residuals. Does it stay at zero across the plot?", "13.5"
)
BIAS_DIRECTION_REVERSED = Mistake(
    "sign of a residual misread", "A residual is the observed response less the fitted value.", "13.4"
)
BOX_MISREAD = Mistake(
    "parts of a box plot confused",
    "The box holds the middle half. The extremes are the ends of the whiskers, or the points beyond them.",
    "13.5",
)
VARIANCE_TREND_MISJUDGED = Mistake(
    "trend in the variance misjudged", "Compare the spread at the left of the plot with that at the right.", "13.5"
)
EXTREME_RESIDUAL_MISREAD = Mistake(
    "extreme residual misread", "Find the farthest residual on the side that the statement names.", "13.5"
)
UNEQUAL_VARIANCES_POOLED = Mistake(
    "unequal variances pooled", "Groups can share a variance only if their boxes have about the same height.", "13.5"
)
EQUAL_VARIANCES_SEPARATED = Mistake(
    "needless variance parameter", "A small difference in spread is sampling variation, and needs no parameter.", "13.5"
)
WRONG_PATTERN_EXPECTED = Mistake(
    "wrong pattern expected", "Subtract the fitted terms from the true model. What is left for the residuals?", "13.5"
)
RAW_SPREAD_MISJUDGED = Mistake(
    "spread of the raw residuals misjudged", "Raw residuals show what the data do, whatever was fitted.", "13.5"
)
RAW_CORRELATION_MISJUDGED = Mistake(
    "correlation of the raw residuals misjudged", "Look for a tilt in the raw residuals against their past.", "13.5"
)
VARIANCE_REMEDY_MISJUDGED = Mistake(
    "wrong residual used to check the variances", "Which residuals have the fitted variances taken out?", "13.4"
)
CORRELATION_REMEDY_MISJUDGED = Mistake(
    "wrong residual used to check the correlation", "Which residuals have the fitted correlation taken out?", "13.4"
)
FITTED_STRUCTURE_MISREAD = Mistake(
    "fitted structure misread",
    "Read the call: `weights` sets the variances, and `correlation` the correlation.",
    "13.2",
)
SKEW_MISJUDGED = Mistake(
    "skew misjudged", "Compare how far Min and Max are from zero. A skew is named for its long tail.", "13.6"
)
MEDIAN_MISREAD = Mistake(
    "median residual misread", "Med splits the residuals in half. What does a negative residual say?", "13.4"
)
QUARTILES_READ_IN_DAYS = Mistake(
    "quartiles read in days", "The middle half runs from Q1 to Q3, in units of the residual StdDev.", "13.4"
)
STANDARD_DEVIATIONS_MISCOUNTED = Mistake(
    "residual scaled twice", "Ask what units the within-group residuals are already in.", "13.4"
)
TREATMENT_MEANS_MISJUDGED = Mistake(
    "treatment means misjudged", "Follow the middle of the bundle from one method to the next.", "13.7"
)
RANDOM_TREATMENT_MISJUDGED = Mistake(
    "random treatment effect misjudged", "A random intercept moves a whole line. Are the lines parallel?", "13.7"
)
BETWEEN_SPREAD_MISJUDGED = Mistake(
    "between-subject spread misjudged",
    "Compare the distance from the lowest line to the highest at each method.",
    "13.7",
)
PROFILE_ORDER_MISJUDGED = Mistake(
    "order of the profiles misjudged", "Follow the highest and the lowest lines from one method to the other.", "13.7"
)
AVERAGE_TAKEN_FOR_ALL = Mistake(
    "average effect taken for everyone's", "One line that goes the other way is enough to refute 'every'.", "13.7"
)
EBLUP_NOT_SCALED = Mistake(
    "EBLUPs compared without their sizes", "A small shop's EBLUP is shrunk more, so it has less room to vary.", "13.8"
)
SIZE_JUDGED_ALONE = Mistake(
    "EBLUP scaled wrongly", "Both the EBLUP and the shop's credibility enter the comparison.", "13.8"
)
RESIDUAL_SD_USED_FOR_RESPONSE = Mistake(
    "random effects left out of the variance", "A marginal residual still contains the shop's effects.", "13.4"
)
STUDENTIZING_REVERSED = Mistake(
    "internal and external studentizing swapped", "Is the row inside or outside the data behind the estimate?", "13.4"
)
PEARSON_TAKEN_AS_STUDENTIZED = Mistake(
    "Pearson and studentized residuals swapped", "One uses the response's variance, and one the residual's.", "13.4"
)
NLME_NAME_USED = Mistake(
    "nlme's name used for SAS's", "The two programs mean different things by standardized.", "13.4"
)
FIXED_INFLUENCE_MISREAD = Mistake(
    "influence on the fixed effects misread", "Which columns measure how far the coefficients move?", "13.9"
)
COVARIANCE_INFLUENCE_MISREAD = Mistake(
    "influence on the covariance parameters misread", "SAS labels such columns CovParms.", "13.9"
)
OVERALL_INFLUENCE_MISREAD = Mistake(
    "overall influence misread", "Which one measure responds to a change in any of the parameters?", "13.9"
)
PRECISION_MISREAD = Mistake(
    "influence on precision misread", "COVRATIO has the variances without the shop on top. Compare it with 1.", "13.9"
)
TRACE_MISREAD = Mistake(
    "size of the change in precision misread", "With no change, COVTRACE is 0 and COVRATIO is 1.", "13.9"
)
PRESS_MISREAD = Mistake("PRESS misread", "Which column adds up squared errors of prediction?", "13.9")
WRONG_FIT_STANDARD_ERRORS = Mistake(
    "standard errors from the wrong fit", "Cook's D and MDFFITS differ only in whose standard errors they use.", "13.9"
)
COEFFICIENT_COUNT_OMITTED = Mistake(
    "not divided by the number of coefficients", "The measure is an average over the coefficients.", "13.9"
)
FULL_FIT_USED = Mistake(
    "prediction from the full fit", "The prediction must come from a fit that has not seen this shop.", "13.9"
)
FACTOR_2_MISSED_IN_DISTANCE = Mistake(
    "factor 2 missed", "The distance is on the scale of a likelihood ratio statistic.", "13.9"
)
DIFFERENT_DATA_COMPARED = Mistake(
    "likelihoods of different data compared", "Both log-likelihoods must be of the same rows.", "13.9"
)
RATIO_TAKEN_FOR_VARIANCES = Mistake(
    "multiplier applied to the variance", "A variance function's multiplier goes on the standard deviation.", "13.2"
)
