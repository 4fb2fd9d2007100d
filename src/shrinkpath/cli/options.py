"""Each command as a dataclass, whose fields are its options. What commands share, they inherit."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

FamilyName = Literal[
    "gaussian", "binomial", "multinomial", "poisson", "gamma", "tweedie", "negative-binomial", "huber", "cox"
]
PenaltyName = Literal[
    "lasso", "ridge", "elastic-net", "lq", "mcp", "scad", "stepwise",
    "group", "sparse-group", "overlap", "graph", "network", "cap", "tree", "multi-task",
]  # fmt: skip
MeasureName = Literal["deviance", "mse", "mae", "error", "auc", "concordance"]


def _option(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


_column = partial(_option, "Columns", "COL")
_columns = partial(_option, "Columns", "COLS")
_samples = partial(_option, "Samples")
_reading = partial(_option, "Reading")
_family = partial(_option, "Family")
_penalty = partial(_option, "Penalty")
_genotypes = partial(_option, "Genotypes")
_tuning = partial(_option, "Cross-validation")
_splitting = partial(_option, "Splits")
_output = partial(_option, "Output")


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where the samples are, and how to read them."""

    data: Annotated[
        list[Path],
        Argument(metavar="DATA", help="A table (text, xlsx or Parquet), or one or more PLINK .bed files."),
    ]
    id: Annotated[str | None, _column("Names the samples. A plain ID is found without it.", "--id")] = None
    labels: Annotated[
        list[Path] | None,
        _samples("FILE", "Targets and covariates: a table joined on IDs, or a GSEA .cls. Repeatable."),
    ] = None
    where: Annotated[
        list[str] | None, _samples("SQL", "Only the samples for which this holds, such as 'qc = 1'.")
    ] = None
    keep: Annotated[
        list[str] | None,
        _option(
            "Columns",
            "COLS|FILE",
            "Features, whatever they look like. For a .bed: a file of samples to keep.",
        ),
    ] = None
    offset: Annotated[str | None, _column("Added to the linear predictor.")] = None
    numeric: Annotated[list[str] | None, _columns("Their numbers are amounts, and no codes.")] = None
    remove: Annotated[list[Path] | None, _genotypes("FILE", "Samples to leave out, as in PLINK.")] = None
    extract: Annotated[list[Path] | None, _genotypes("FILE", "Variants to keep.")] = None
    exclude: Annotated[list[Path] | None, _genotypes("FILE", "Variants to leave out.")] = None
    transpose: Annotated[
        bool | None, _reading(None, "DATA has a row per feature, and a column per sample.")
    ] = None
    missing: Annotated[
        list[str] | None, _reading("CODE", "Also stands for a missing value, such as -200. Repeatable.")
    ] = None
    sheet: Annotated[str | None, _reading("NAME", "The sheet of a workbook.")] = None
    separator: Annotated[str | None, _reading("CHAR", "Between fields: a character, 'tab' or 'space'.")] = (
        None
    )
    decimal: Annotated[Literal[".", ","] | None, _reading("MARK", "The decimal mark, '.' or ','.")] = None
    header: Annotated[int | None, _reading("LINE", "The line of the column names, or 0 for none.")] = None
    encoding: Annotated[str | None, _reading("NAME", "Of a text file that is not UTF-8.")] = None

    def inputs(self) -> list[Path]:
        """Every file that the command may read."""
        values = (value for name, value in vars(self).items() if name != "out")
        given = [each for value in values for each in (value if isinstance(value, list) else [value])]
        prefixes = [re.sub(r"\.(bed|bim|fam)$", "", str(file)) for file in self.data]
        beside = [Path(f"{prefix}.{end}") for prefix in prefixes for end in ("bed", "bim", "fam")]
        return [*(each for each in given if isinstance(each, Path)), *beside, *map(Path, self.keep or [])]


@dataclass(frozen=True, kw_only=True)
class Analysis(Source):
    """What to fit, and how to tune it."""

    target: Annotated[
        list[str] | None,
        _columns("What to predict: one column, or several responses. A .cls or a .fam has its own."),
    ] = None
    time: Annotated[str | None, _column("For survival, in place of a target: when a row was last seen.")] = (
        None
    )
    event: Annotated[str | None, _column("1 if the event happened at that time, 0 if censored.")] = None
    start: Annotated[str | None, _column("When a row came to be at risk.")] = None
    strata: Annotated[str | None, _column("Each value has its own baseline hazard.")] = None
    trials: Annotated[str | None, _column("The number of trials, of which the target counts successes.")] = (
        None
    )
    ignore: Annotated[list[str] | None, _columns("Leave them out.")] = None
    categorical: Annotated[list[str] | None, _columns("Their numbers are codes for levels.")] = None
    unpenalized: Annotated[list[str] | None, _columns("Never shrink them.")] = None
    covariates: Annotated[
        list[str] | None, _columns("Add them from --labels, unpenalized.", "--covariate")
    ] = None
    weights: Annotated[str | None, _column("The rows' weights.")] = None
    impute: Annotated[
        Literal["mean"] | None, _reading("mean", "Fill in missing features with the training rows' mean.")
    ] = None

    family: Annotated[
        FamilyName | None,
        _family(
            "NAME",
            "gaussian, binomial, multinomial, poisson, gamma, tweedie, negative-binomial, huber or cox. "
            "By default it follows from the target, where that is plain.",
        ),
    ] = None
    positive: Annotated[
        str | None, _family("LABEL", "The class to model, or the value of --event that marks an event.")
    ] = None
    power: Annotated[float | None, _family("P", "For tweedie: the variance is the mean to this power.")] = (
        None
    )
    theta: Annotated[
        float | None, _family("T", "For negative-binomial: the variance is mean + mean^2 / T.")
    ] = None
    delta: Annotated[float | None, _family("D", "For huber: where the loss turns linear.")] = None
    ties: Annotated[
        Literal["efron", "breslow"] | None, _family("RULE", "For cox: efron, the default, or breslow.")
    ] = None

    penalty: Annotated[
        PenaltyName | None,
        _penalty(
            "NAME",
            "lasso, ridge, elastic-net, lq, mcp, scad, stepwise, group, sparse-group, overlap, graph, "
            "network, cap, tree or multi-task. By default the first of these that takes the options given.",
        ),
    ] = None
    l1_ratio: Annotated[
        float | None, _penalty("R", "For elastic-net, group, network and multi-task: the share that selects.")
    ] = None
    q: Annotated[float | None, _penalty("POWER", "For lq: the power.", "--q")] = None
    gamma: Annotated[float | None, _penalty("G", "For mcp and scad: where they level off, over lambda.")] = (
        None
    )
    groups: Annotated[
        Path | None, _penalty("FILE", "For group and sparse-group: a feature and its group on each row.")
    ] = None
    sets: Annotated[
        Path | None, _penalty("FILE", "For overlap and cap: a .gmt, or a feature and a set on each row.")
    ] = None
    edges: Annotated[
        Path | None, _penalty("FILE", "For graph and network: two features on each row, and maybe a weight.")
    ] = None
    parents: Annotated[Path | None, _penalty("FILE", "For tree: a feature and its parent on each row.")] = (
        None
    )
    lasso_share: Annotated[float | None, _penalty("R", "For sparse-group: the lasso's share.")] = None
    uncovered: Annotated[
        Literal["drop", "singleton"] | None,
        _penalty("HOW", "For overlap and graph: drop features in no set or edge, or make each a singleton."),
    ] = None
    norm: Annotated[float | None, _penalty("N", "For cap and tree: above 1, up to inf; 2 by default.")] = None
    signed: Annotated[
        bool | None, _penalty(None, "For network: neighbours may have opposite signs.", "--signed")
    ] = None
    relax: Annotated[bool, _penalty(None, "Blend each fit with an unshrunk refit.", "--relax")] = False
    adaptive: Annotated[bool, _penalty(None, "Weight the penalty by a first fit.", "--adaptive")] = False
    standardize: Annotated[bool, _penalty(None, "Penalize each feature on the scale of its spread.")] = True
    max_features: Annotated[int | None, _penalty("N", "Select at most this many features.")] = None

    min_maf: Annotated[float, _genotypes("F", "Drop variants whose rarer allele is less frequent.")] = 0
    min_call_rate: Annotated[float, _genotypes("F", "Drop variants called in a smaller share.")] = 0

    split: Annotated[str | None, _samples("COL", "Holds train, validation and test.")] = None
    folds: Annotated[int | None, _tuning("N", "The number of folds; 10 by default.")] = None
    fold_groups: Annotated[
        str | None, _tuning("COL", "Rows that share a value stay together. By default, subjects do.")
    ] = None
    rule: Annotated[
        Literal["min", "1se"],
        _tuning("min|1se", "The best model, or the simplest within one standard error."),
    ] = "min"
    min_ratio: Annotated[float | None, _tuning("F", "The smallest lambda, over the largest.")] = None
    tol: Annotated[float | None, _tuning("F", "The largest violation that counts as converged.")] = None
    seed: Annotated[int, _tuning("N", "Decides the folds and splits.")] = 0
    threads: Annotated[int | None, _tuning("N", "By default all cores. The result is the same.")] = None
    json: Annotated[bool, _output(None, "Print one JSON object, not a summary.", "--json")] = False
    replace: Annotated[bool, _output(None, "Even if --out has another target's results.", "--replace")] = (
        False
    )


@dataclass(frozen=True, kw_only=True)
class Fit(Analysis):
    """Cross-validate a model, and write model.npz, coefficients.csv and report.html.

    COLS is a name, a,b or PC1-PC10 or 'lh_*', and its option may be repeated.

    \b
    Examples:
      shrinkpath fit study.csv --target disease --unpenalized age --out results
      shrinkpath fit study.xlsx --time months --event died --l1-ratio 0.5
      shrinkpath fit genes.txt --transpose --labels genes.cls --sets pathways.gmt
    """

    measure: Annotated[
        MeasureName, _tuning("NAME", "The held-out score: deviance, mse, mae, error, auc or concordance.")
    ] = "deviance"
    out: Annotated[Path, _output("DIR", "Where to write.")] = Path("shrinkpath-output")


@dataclass(frozen=True, kw_only=True)
class Assess(Analysis):
    """Score a tuned model on rows that it never saw, and write scores.csv and frequencies.csv.

    \b
    Examples:
      shrinkpath assess study.csv --target disease --unpenalized age --repeats 50
      shrinkpath assess study.csv --target disease --scheme leave-group-out --fold-groups site
    """

    scheme: Annotated[
        Literal["split", "bootstrap", "leave-group-out"],
        _splitting("NAME", "split, bootstrap, or leave-group-out, which needs --fold-groups."),
    ] = "split"
    repeats: Annotated[int | None, _splitting("N", "How many splits or resamples; 100 by default.")] = None
    test_share: Annotated[float | None, _splitting("F", "What a split tests on; a third by default.")] = None
    measure: Annotated[
        MeasureName | None,
        _splitting("NAME", "deviance, mse, mae, error, auc or concordance. By default the family's usual."),
    ] = None
    out: Annotated[Path, _output("DIR", "Where to write.")] = Path("shrinkpath-assessment")


@dataclass(frozen=True, kw_only=True)
class _Saved:
    model: Annotated[Path, Argument(metavar="MODEL", help="A model.npz written by fit.")]


@dataclass(frozen=True, kw_only=True)
class Predict(Source, _Saved):
    """Predict each sample, matching columns by name and variants by ID and alleles.

    The model remembers the --id, --transpose and --missing that it was fitted with.

    \b
    Example:
      shrinkpath predict results/model.npz new.csv --out predictions.csv
    """

    genetic_only: Annotated[
        bool, _genotypes(None, "Only the variants' score: no intercept or covariates.", "--genetic-only")
    ] = False
    max_unmatched: Annotated[
        float | None, _genotypes("F", "The share of the variants' weight that may lack; 0.2 by default.")
    ] = None
    strand: Annotated[
        Literal["same", "other"] | None,
        _genotypes("same|other", "Beside the training cohort's. By default it is inferred."),
    ] = None
    survival_at: Annotated[
        list[float] | None, _output("TIME", "For cox: add the chance of no event by then. Repeatable.")
    ] = None
    out: Annotated[Path | None, _output("FILE", "By default, standard output.")] = None


@dataclass(frozen=True, kw_only=True)
class Demo:
    """Recover 10 causal columns out of 1,000 from 100 simulated rows.

    \b
    Example:
      shrinkpath demo --out demo
    """

    out: Annotated[Path | None, Option(metavar="DIR", help="Also write demo.csv, and what fit would.")] = None
    replace: Annotated[bool, Option("--replace", help="Even if --out has another target's results.")] = False
