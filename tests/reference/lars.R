# Writes lars.json: the knots of R's lars on the diabetes data that come with it.
#
#     cd tests/reference && Rscript lars.R
suppressMessages(library(lars))
data(diabetes)

listed <- function(values) paste0("[", paste(sprintf("%.12g", values), collapse = ", "), "]")
entry <- function(name, type) {
  fit <- lars(diabetes[[name]], diabetes$y, type = type)
  sprintf(
    '"%s %s": {"lambda": %s, "norm": %s, "r2": %s, "actions": %s}', name, type, listed(fit$lambda),
    listed(abs(fit$beta) %*% fit$normx), listed(fit$R2), listed(unlist(fit$actions))
  )
}
entries <- c(
  sprintf('"version": "%s"', packageVersion("lars")),
  entry("x", "lasso"), entry("x", "lar"), entry("x2", "lasso"), entry("x2", "lar")
)
writeLines(c("{", paste(entries, collapse = ",\n"), "}"), "lars.json")
