# Solves the problem that make.py wrote to a folder, and writes the answers beside it.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
measures <- arguments[-(1:2)]

get <- function(name, otherwise = NULL) {
  if (file.exists(name)) readBin(name, "double", file.size(name) / 8) else otherwise
}
put <- function(name, values) writeBin(as.double(values), paste0(name, ".out"))

y <- get("y")
x <- matrix(get("X"), nrow = length(y), byrow = TRUE)
control <- list(thresh = 1e-20, maxit = 1e8, fdev = 0, devmax = 1, pmin = 1e-14, mxitnr = 1000)
do.call(glmnet.control, control[-(1:2)])
problem <- list(
  x = x, y = y, family = arguments[2], alpha = get("alpha"), lambda = get("lambdas"),
  weights = get("weights"), offset = get("offset"),
  penalty.factor = get("penalty_factor", rep(1, ncol(x))),
  lower.limits = get("lower", -Inf), upper.limits = get("upper", Inf),
  standardize = get("standardize", 1) == 1, intercept = get("intercept", 1) == 1,
  control = control[1:2]
)

fit <- do.call(glmnet, problem)
put("coef", as.matrix(coef(fit)))
put("deviance_ratio", fit$dev.ratio)
for (measure in measures) {
  type <- if (measure == "error") "class" else measure
  cv <- do.call(cv.glmnet, c(problem, list(foldid = get("folds") + 1, type.measure = type)))
  put(measure, c(cv$index - 1, cv$cvm, cv$cvsd))
}
cat(as.character(packageVersion("glmnet")))
