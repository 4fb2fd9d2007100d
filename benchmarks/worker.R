# Times the R peers as worker.py times the others: Rscript worker.R TASK FOLDER
arguments <- commandArgs(trailingOnly = TRUE)
package <- if (arguments[1] == "lars") "lars" else "glmnet"
suppressPackageStartupMessages(library(package, character.only = TRUE))

in_folder <- function(name) file.path(arguments[2], name)
doubles <- function(name) readBin(in_folder(name), "double", file.size(in_folder(name)) / 8)
integers <- function(name) readBin(in_folder(name), "integer", file.size(in_folder(name)) / 4)

about <- read.table(in_folder("about"), col.names = c("n", "p", "layout", "family", "l1_ratio", "penalty"))
shape <- c(about$n, about$p)
sparse <- about$layout == "sparse"
X <- if (sparse) {
  new("dgCMatrix", x = doubles("X"), i = integers("indices"), p = integers("indptr"), Dim = shape)
} else {
  array(doubles("X"), shape)
}
y <- drop(matrix(doubles("y"), about$n, byrow = TRUE))
family <- if (about$family == "gaussian" && is.matrix(y)) "mgaussian" else about$family
if (family == "cox") y <- survival::Surv(y[, 1], y[, 2])
lambdas <- doubles("lambdas")
weights <- if (file.exists(in_folder("weights"))) doubles("weights")

tightening <- 1
control <- function() list(thresh = 1e-7 * tightening, maxit = 1e8)

if (arguments[1] == "network") {
  edges <- matrix(integers("links") + 1, 2)
  root <- sparseMatrix(c(col(edges)), c(edges), x = c(1, -1) / sqrt(tabulate(edges)[edges]))
  X <- rbind(as(X, "CsparseMatrix"), root)
  y <- c(y, numeric(nrow(root)))
}

# The Laplacian's rows weigh as they do at `lam`. X and y are centred, so the intercept is 0.
augmented <- function(grid, lam) {
  weights <- rep(c(1 / about$n, lam * (1 - about$l1_ratio)), c(about$n, nrow(root)))
  glmnet(X, y, weights = weights, lambda = grid * about$l1_ratio / sum(weights), standardize = FALSE,
         intercept = FALSE, type.gaussian = "naive", control = control())
}

# Fits as (output, 1 + column, lambda).
unpack <- function(fit) {
  if (family == "cox") return(rbind(0, as.matrix(coef(fit))))
  aperm(simplify2array(lapply(c(coef(fit)), as.matrix), except = NULL), c(3, 1, 2))
}

task <- switch(arguments[1],
  path = function(grid) {
    fit <- glmnet(X, y, family, weights, alpha = about$l1_ratio, lambda = grid, standardize = FALSE,
                  type.gaussian = if (about$n > about$p && !sparse) "covariance" else "naive",
                  type.multinomial = if (about$penalty == "multi-task") "grouped" else "ungrouped",
                  cox.ties = "efron", control = control())
    function() unpack(fit)
  },
  network = function(grid) {
    frozen <- about$penalty == "frozen-network"
    fits <- if (frozen) list(augmented(grid, lambdas[50])) else Map(augmented, grid, grid)
    function() unlist(lapply(fits, unpack))
  },
  # Ten stratified splits, each tuned by cv.glmnet and scored on its held-out third.
  assess = function(grid) {
    set.seed(0)
    scores <- replicate(10, {
      test <- unlist(lapply(split(seq_along(y), y), function(rows) sample(rows, round(length(rows) / 3))))
      cv <- cv.glmnet(X[-test, ], y[-test], family = family, alpha = about$l1_ratio, lambda = grid)
      link <- predict(cv, X[test, ], s = "lambda.min")
      mean(sign(outer(link[y[test] == 1], link[y[test] == 0], "-")) + 1) / 2
    })
    function() scores
  },
  # Standardizing stays on, because shrinkpath too rescales within each fold.
  cv = function(grid) {
    cv <- cv.glmnet(X, y, family = about$family, alpha = about$l1_ratio, lambda = grid,
                    foldid = rep_len(1:10, about$n))
    function() cv$cvm
  },
  # A grid that stops short of 0 is the warm-up. Otherwise the steps are lars' own default.
  lars = function(grid) {
    steps <- if (min(grid) > 0) length(grid) else 8 * min(shape)
    fit <- lars(X, y, "lasso", normalize = FALSE, use.Gram = about$n > about$p, max.steps = steps)
    function() rbind(c(fit$lambda, 0) / about$n, c(fit$mu - fit$beta %*% fit$meanx), t(fit$beta))
  }
)

invisible(task(head(lambdas, 5)))
invisible(gc())
say <- function(word) {
  writeLines(word)
  flush(stdout())
}
say("ready")
input <- file("stdin", "r")
while (length(tightening <- as.double(readLines(input, 1)))) {
  times <- c()
  while (sum(times) < 0.5) {
    start <- Sys.time()
    output <- task(lambdas)
    times <- c(times, as.double(Sys.time() - start, units = "secs"))
    if (length(times) == 1) say("fitted")
  }
  writeBin(c(min(times), output()), in_folder("result"))
  invisible(gc())
  say("ready")
}
