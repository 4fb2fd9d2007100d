"""The `shrinkpath` command. Each command imports its own work, so that `--help` is instant."""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Literal

import typer

from shrinkpath.errors import InputError

app = typer.Typer(
    help="Fast, certified regularized regression.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

Data = Annotated[Path, typer.Argument(metavar="DATA", help="A CSV file with a header, one row per sample.")]
Id = Annotated[str | None, typer.Option("--id", metavar="COL", help="The column that names the samples.")]


def column(description: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="COL", help=description)


@app.command()
def demo(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save the model and plots.")] = None,
) -> None:
    """Recover 10 causal columns out of 1,000 from 100 simulated rows."""
    from shrinkpath.cli.demonstration import run

    run(out)


@app.command()
def fit(
    data: Data,
    target: Annotated[str, column("The column to predict.")],
    family: Annotated[
        Literal["gaussian", "binomial", "poisson"] | None,
        typer.Option(help="By default binomial for a target with two values, else gaussian."),
    ] = None,
    penalty: Annotated[
        Literal["lasso", "ridge", "elastic-net", "lq", "mcp", "scad", "stepwise"] | None,
        typer.Option(help="By default the lasso, or the elastic net if --l1-ratio is given."),
    ] = None,
    l1_ratio: Annotated[
        float | None, typer.Option(help="The elastic net's lasso share; 0.5 by default.")
    ] = None,
    q: Annotated[float | None, typer.Option("--q", help="The power of the lq penalty.")] = None,
    gamma: Annotated[float | None, typer.Option(help="Where mcp and scad level off, over lambda.")] = None,
    ignore: Annotated[list[str] | None, column("Leave a column out. Repeatable.")] = None,
    unpenalized: Annotated[list[str] | None, column("Never shrink a column. Repeatable.")] = None,
    sample_id: Id = None,
    positive: Annotated[str | None, typer.Option(metavar="LABEL", help="The class to model.")] = None,
    weights: Annotated[str | None, column("The rows' weights.")] = None,
    offset: Annotated[str | None, column("Added to the linear predictor.")] = None,
    max_features: Annotated[int | None, typer.Option(help="Select at most this many columns.")] = None,
    folds: Annotated[int, typer.Option(help="The number of cross-validation folds.")] = 10,
    fold_groups: Annotated[str | None, column("Rows that share a value stay in one fold.")] = None,
    measure: Annotated[
        Literal["deviance", "mse", "mae", "error", "auc"], typer.Option(help="The held-out score.")
    ] = "deviance",
    rule: Annotated[
        Literal["min", "1se"], typer.Option(help="The best model, or the simplest within one standard error.")
    ] = "min",
    seed: Annotated[int, typer.Option(help="Decides the folds.")] = 0,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("shrinkpath-output"),
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object, not a summary.")] = False,
) -> None:
    """Cross-validate a model, and write model.npz and coefficients.csv."""
    options = dict(locals())
    from shrinkpath.cli.training import Request, run

    run(Request(**options))


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.npz written by fit.")],
    data: Data,
    sample_id: Id = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, standard output.")] = None,
) -> None:
    """Predict each row of a table, matching its columns by name."""
    from shrinkpath.cli.prediction import run

    run(model, data, sample_id, out)


def main() -> None:
    warnings.formatwarning = lambda message, *where, **more: f"Warning: {message}\n"
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
