# Rscript fit_in_r.R CASES.json RESULTS.json
# Each case has `data` (columns, or the name of an lme4 data set) and `call`, R code that fits a model to `d`.
# A case with `has_tests` adds lmerTest's and pbkrtest's tests.
# A case with `repeats` is timed instead. Its optional `setup` code runs first, and is not timed.
suppressMessages({ library(lme4); library(nlme); library(jsonlite) })
paths <- commandArgs(trailingOnly = TRUE)

describe_fit <- function(m) {
  table <- coef(summary(m))
  name_values <- function(x) as.list(setNames(x, rownames(table)))
  result <- list(loglik = as.numeric(logLik(m)), fixed = name_values(table[, 1]), se = name_values(table[, 2]),
                aic = AIC(m), sigma = sigma(m), printout = I(capture.output(summary(m))))
  if (inherits(m, "merMod")) {
    effects <- as.data.frame(ranef(m))
    first <- effects[effects$grpvar == effects$grpvar[1] & effects$term == effects$term[1], ]
    result$blups <- list(group = first$grpvar[1], effect = as.character(first$term[1]),
                        estimate = I(sort(first$condval)), conditional_sd = I(sort(first$condsd)))
    result$residuals <- I(head(unname(residuals(m, "pearson", scaled = TRUE)), 8))
  } else {
    result$bic <- BIC(m)
    result$residuals <- I(head(as.numeric(residuals(m, type = "normalized")), 8))
    result$sequential <- I(anova(m)$`F-value`)
    result$marginal <- I(anova(m, type = "marginal")$`F-value`)
    if (inherits(m, "lme")) result$df <- name_values(table[, "DF"])
  }
  result
}

describe_tests <- function(m, ddf) {
  table <- coef(summary(m, ddf = ddf))
  result <- list(se = table[, "Std. Error"], df = table[, "df"])
  is_reweighted <- ddf == "Kenward-Roger" && any(weights(m) != 1)
  if (is_reweighted) {
    # pbkrtest builds V without the prior weights. Its formulas are applied here to the V that was fitted.
    V <- pbkrtest::get_SigmaG(m)
    residual_pattern <- Diagonal(x = 1 / weights(m))
    V$Sigma <- V$Sigma + sigma(m)^2 * (residual_pattern - V$G[[V$n.ggamma]])
    V$G[[V$n.ggamma]] <- residual_pattern
    adjusted <- pbkrtest:::vcovAdj_internal(vcov(m), V, getME(m, "X"))
    result <- list(se = sqrt(diag(adjusted)), df = apply(diag(nrow(table)), 1, pbkrtest::Lb_ddf, vcov(m), adjusted))
  }
  result <- lapply(result, function(x) I(unname(x)))
  for (kind in c("sequential", "III")) {
    tests <- anova(m, type = if (kind == "III") "III" else "I", ddf = ddf)
    for (term in if (is_reweighted) rownames(tests)) {
      test <- pbkrtest:::.KR_adjust(adjusted, vcov(m), attr(tests, "hypotheses")[[term]], fixef(m), 0)
      tests[term, c("DenDF", "F value")] <- c(test$ddf, test$Fstat)
    }
    result[[kind]] <- lapply(list(term = rownames(tests), num_df = tests$NumDF, den_df = tests$DenDF,
                                  F = tests$`F value`), as.list)
  }
  result
}

run_case <- function(case) {
  d <- if (is.character(case$data)) get(case$data) else as.data.frame(case$data, stringsAsFactors = TRUE)
  call <- parse(text = case$call)
  if (is.null(case$repeats)) {
    result <- describe_fit(m <- eval(call))
    if (isTRUE(case$has_tests)) {
      m <- lmerTest::as_lmerModLmerTest(m)
      methods <- c(satterthwaite = "Satterthwaite", if (isREML(m)) c(`kenward-roger` = "Kenward-Roger"))
      result$tests <- lapply(methods, describe_tests, m = m)
    }
    return(result)
  }
  if (!is.null(case$setup)) eval(parse(text = case$setup))
  seconds <- function(expression) sum(system.time(expression, gcFirst = FALSE)[1:2])
  if (case$repeats > 1) eval(call)
  list(seconds = seconds(for (i in seq_len(case$repeats)) m <- eval(call)) / case$repeats,
       loglik = as.numeric(logLik(m)))
}

results <- lapply(fromJSON(paths[1], simplifyDataFrame = FALSE), function(case) {
  tryCatch(suppressWarnings(suppressMessages(run_case(case))), error = function(e) list(error = conditionMessage(e)))
})
write_json(results, paths[2], auto_unbox = TRUE, digits = 11, na = "null")
