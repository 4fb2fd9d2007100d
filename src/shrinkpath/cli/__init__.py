"""The `shrinkpath` command. A command's work is imported when it runs, so that `--help` is instant."""

import atexit
import gc
import sys
import warnings
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import shrinkpath
from shrinkpath.cli.options import Assess, Demo, Fit, Predict
from shrinkpath.cli.wording import reworded
from shrinkpath.errors import ON_COMMAND_LINE, InputError

WORK = {Fit: "training", Predict: "prediction", Assess: "assessment", Demo: "demonstration"}


def _run(command: object, **_: object) -> None:
    import_module(f"{__name__}.{WORK[type(command)]}").run(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"shrinkpath {shrinkpath.__version__}")
        raise typer.Exit


class _OneValueEach(TyperCommand):
    """Of two values Click keeps the last. That suits a setting, but would lose a column, file or sheet."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given: list[Any] = self.make_parser(ctx).parse_args(list(args))[2]
        for each in given:
            names_data = (each.metavar in ("COL", "FILE") and each.name != "out") or each.name == "sheet"
            if names_data and not each.multiple and given.count(each) > 1:
                raise InputError(f"{each.opts[0]} takes one value, and was given more than once. Keep one.")
        return super().parse_args(ctx, args)


app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for kind in WORK:
    app.command(cls=_OneValueEach)(kind)


@app.callback(result_callback=_run)
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Fast, certified regularized regression.

    \b
    Try:
      shrinkpath demo --out demo
      shrinkpath fit demo/demo.csv --target y
    """


def main() -> None:
    """Imports make many objects and little garbage: looking for it would cost a small fit a fifth more."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    execute()


def execute() -> None:
    warnings.formatwarning = lambda message, *where, **more: f"Warning: {reworded(str(message))}\n"
    before = ON_COMMAND_LINE.set(True)
    try:
        app(prog_name="shrinkpath")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        ON_COMMAND_LINE.reset(before)
