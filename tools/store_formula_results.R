# Rscript tools/store_formula_results.R tests/reference/formulas.json
# Stores what lme4 and nlme give for rank-deficient fixed parts, factor functions, intervals and predictions.
suppressMessages({ library(lme4); library(nlme); library(jsonlite) })
icuSetCollate(locale = "en_US")
set.seed(1)

draw_data <- function(empty_count) {
  cells <- expand.grid(a = c("Home", "auto", "Boat"), b = c("p", "q", "r", "s"), stringsAsFactors = FALSE)
  d <- cells[rep(sample(12, 12 - empty_count), length.out = 48), ]
  d <- transform(d, g = sample(6, 48, TRUE), x = round(rnorm(48), 2), n = sample(c(2, 3, 5, 9), 48, TRUE))
  d <- transform(d, adjuster = paste(a, b), z = 2 * x + 1, zero = 0, flag = x > 0)
  transform(d, y = round(x + 2 * rnorm(6)[g] + rnorm(48), 2), k = rpois(48, exp(2 + rnorm(6)[g] / 2)))
}

fixed_parts <- c(
  "a * b", "a:b", "a/adjuster", "a + adjuster + x", "0 + a * b", "x + z + a", "zero + x", "a/b + a:x", "a * b + b:x",
  "flag * a", "relevel(factor(a), ref = 3)", "relevel(factor(n), 3)", "factor(n, levels = c(9, 2, 5, 3))",
  "factor(n, levels = 5:2)", "factor(a, levels = c('Home', 'auto', 'Boat'), labels = c('h', 'v', 'v'))"
)
describe_fit <- function(fixed, d) {
  m <- lmer(as.formula(paste("y ~", fixed, "+ (1 | g)")), d, control = lmerControl(optimizer = "bobyqa"))
  tests <- anova(m)
  list(fixed = fixed, n = nobs(m), loglik = as.numeric(logLik(m)), aic = AIC(m), estimate = as.list(fixef(m)),
       se = I(unname(coef(summary(m))[, 2])), dropped = I(as.character(names(attr(getME(m, "X"), "col.dropped")))),
       terms = I(rownames(tests)), num_df = I(tests$npar), F = I(tests$`F value`))
}
designs <- suppressMessages(lapply(c(1, 3, 5), function(empty_count) {
  d <- draw_data(empty_count)
  counts <- glmer(k ~ a * b + (1 | g), d, poisson, glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12))
  new <- transform(d[1:4, ], g = c(g[1:2], 98, 99))
  list(data = as.list(d), fits = lapply(if (empty_count == 1) fixed_parts else fixed_parts[1:9], describe_fit, d),
       new_g = new$g, counts = unname(predict(counts, new, type = "response", allow.new.levels = TRUE)))
}))

by_ml <- list(lme = lme(distance ~ age, Orthodont, ~ 1 | Subject, method = "ML"),
              gls = gls(distance ~ age, Orthodont, method = "ML"))
slopes <- lmer(Reaction ~ Days + (Days | Subject), sleepstudy, REML = FALSE)
intervals <- list(lme = unname(intervals(by_ml$lme)$fixed), gls = unname(intervals(by_ml$gls)$coef),
                  profile = unname(confint(slopes, 1:4, quiet = TRUE)))
write_json(list(designs = designs, intervals = intervals), commandArgs(TRUE)[1], auto_unbox = TRUE, digits = I(9))
