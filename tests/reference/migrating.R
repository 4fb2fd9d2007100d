# Rebuilds migrating.json: a small data set, and glmnet's answer for each row of docs/migrating.md.
# Needs glmnet 5 and jsonlite. From this folder: Rscript migrating.R
suppressMessages({library(survival); library(glmnet)})
glmnet.control(fdev = 0, devmax = 1, mxitnr = 1000, epsnr = 1e-14)
set.seed(1)

n <- 60
x <- round(matrix(rnorm(n * 6), n) %*% diag(c(1, 2, 1, 3, 1, 1)) + 1, 2)
signal <- drop(scale(x) %*% c(1, -0.7, 0.4, 0, 0, 0))
noisy <- function() round(signal + rnorm(n), 2)
data <- list(
  x = x, y = 5 + 3 * noisy(), second = noisy(), weights = round(runif(n, 1, 4), 1), offset = round(rnorm(n), 1),
  counts = rpois(n, exp(signal / 2)), two = ifelse(noisy() > 0, "high", "low"),
  three = findInterval(noisy(), c(-0.7, 0.7)), time = ceiling(4 * rexp(n, exp(signal))),
  event = rbinom(n, 1, 0.7), stratum = rep(1:2, n / 2), fold = rep(1:5, each = n / 5),
  sex = sample(c("f", "m"), n, TRUE), site = sample(c("a", "b", "c"), n, TRUE),
  L = 0.1, grid = signif(exp(seq(log(2), log(0.02), length.out = 15)), 3)
)
attach(data, warn.conflicts = FALSE)

tight <- list(thresh = 1e-20, maxit = 1e8)
fit <- function(response, ..., X = x, lambda = L) glmnet(X, response, ..., lambda = lambda, control = tight)
tuned <- function(response, ..., X = x, lambda = grid) {
  cv.glmnet(X, response, ..., lambda = lambda, foldid = fold, control = tight)
}
beta <- function(fitted, ...) {
  found <- coef(fitted, ...)
  unname(if (is.list(found)) sapply(found, as.vector) else as.vector(found))
}
curve <- function(cv) list(mean = cv$cvm, se = cv$cvsd, min = cv$lambda.min, `1se` = cv$lambda.1se)

# glmnet 5.0's Cox fit depends on the columns' means, so they are removed.
centred <- scale(x, scale = FALSE)
survival <- Surv(time, event)
low_last <- factor(two, c("high", "low"))
high_last <- factor(two, c("low", "high"))
frame <- data.frame(x = replace(x[, 1], 1:3, NA), sex = sex, site = site)
dummies <- makeX(frame, na.impute = TRUE)
path <- fit(y, lambda = grid)
cv <- tuned(y)
relaxed <- tuned(y, relax = TRUE)
cox <- fit(survival, family = "cox", X = centred)

answers <- list(
  version = as.character(packageVersion("glmnet")),
  gaussian = beta(fit(y, alpha = 0.3)),
  weights_and_offset = beta(fit(y, alpha = 0.3, weights = weights, offset = offset)),
  unstandardized = beta(fit(y, alpha = 0.3, standardize = FALSE)),
  no_intercept = beta(fit(y, alpha = 0.3, weights = weights, offset = offset, intercept = FALSE, standardize = FALSE)),
  no_intercept_standardized = beta(fit(y, intercept = FALSE)),
  family_object = beta(fit(y, family = gaussian(), alpha = 0.3)),
  binomial = beta(fit(low_last, family = "binomial", alpha = 0.3)),
  poisson = beta(fit(counts, family = "poisson", alpha = 0.3)),
  multinomial = beta(fit(three, family = "multinomial", alpha = 0.3)),
  grouped = beta(fit(three, family = "multinomial", alpha = 0.3, type.multinomial = "grouped")),
  mgaussian = beta(fit(cbind(y, second), family = "mgaussian", alpha = 0.3)),
  cox = beta(cox),
  stratified = beta(fit(stratifySurv(survival, stratum), family = "cox", X = centred)),
  cox_response = drop(predict(cox, x, type = "response")),
  factors = beta(fit(y, penalty.factor = c(0, 1, 2, 3, 4, 5))),
  excluded = beta(fit(y, exclude = 1)),
  limits = beta(fit(y, lower.limits = -0.2, upper.limits = 1)),
  automatic_grid = fit(y, lambda = NULL, nlambda = 12, lambda.min.ratio = 0.05)$lambda,
  dfmax = glmnet(x, y, control = c(tight, dfmax = 3))$df,
  dfmax_own_grid = glmnet(x, y, lambda = grid, control = c(tight, dfmax = 3))$df,
  on_grid = beta(path, s = grid[5]),
  off_grid = beta(fit(y, lambda = c(2, 0.02)), s = 0.5),
  default_prediction = drop(predict(fit(high_last, family = "binomial"), x)),
  response = drop(predict(fit(high_last, family = "binomial"), x, s = L, type = "response")),
  cv = curve(cv),
  cv_prediction = drop(predict(cv, x)),
  cv_class = curve(tuned(low_last, family = "binomial", type.measure = "class", lambda = grid / 10)),
  cv_concordance = curve(tuned(survival, family = "cox", type.measure = "C", X = centred, lambda = grid / 10)),
  relaxed = c(
    relaxed$relaxed[c("lambda.min", "gamma.min", "lambda.1se", "gamma.1se")],
    list(coef = beta(relaxed, s = "lambda.min", gamma = "gamma.min")),
    list(blends = relaxed$relaxed$gamma, mean = unname(lapply(relaxed$relaxed$statlist, `[[`, "cvm")))
  ),
  dummy_names = colnames(dummies),
  dummies_lasso = drop(predict(fit(y, X = dummies), dummies)),
  dummies_ridge = drop(predict(fit(y, X = dummies, alpha = 0, family = gaussian()), dummies)),
  assessed = lapply(assess.glmnet(fit(low_last, family = "binomial"), x[1:30, ], low_last[1:30]), as.vector)
)
lines <- mapply(function(name, value) {
  sprintf('"%s": %s', name, jsonlite::toJSON(value, auto_unbox = TRUE, digits = I(9)))
}, c("data", names(answers)), c(list(data), answers))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "migrating.json")
