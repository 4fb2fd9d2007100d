# Times the R peers as worker.py times the others: Rscript worker.R path|cv|lars FOLDER
arguments <- commandArgs(trailingOnly = TRUE)
package <- if (arguments[1] == "lars") "lars" else "glmnet"
suppressPackageStartupMessages(library(package, character.only = TRUE))

in_folder <- function(name) file.path(arguments[2], name)
doubles <- function(name) readBin(in_folder(name), "double", file.size(in_folder(name)) / 8)
integers <- function(name) readBin(in_folder(name), "integer", file.size(in_folder(name)) / 4)

about <- read.table(in_folder("about"), col.names = c("n", "p", "layout", "family", "l1_ratio"))
shape <- c(about$n, about$p)
sparse <- about$layout == "sparse"
X <- if (sparse) {
  new("dgCMatrix", x = doubles("X"), i = integers("indices"), p = integers("indptr"), Dim = shape)
} else {
  array(doubles("X"), shape)
}
y <- doubles("y")
lambdas <- doubles("lambdas")

task <- switch(arguments[1],
  path = function(grid) {
    method <- if (about$n > about$p && !sparse) "covariance" else "naive"
    fit <- glmnet(X, y, about$family, alpha = about$l1_ratio, lambda = grid,
                  standardize = FALSE, type.gaussian = method)
    function() as.matrix(coef(fit))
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

invisible(task(lambdas[1:5]))
cat("ready\n")
flush(stdout())
times <- c()
invisible(gc())
while (sum(times) < 0.5) {
  start <- Sys.time()
  output <- task(lambdas)
  times <- c(times, as.double(Sys.time() - start, units = "secs"))
}
writeBin(c(min(times), output()), in_folder("result"))
