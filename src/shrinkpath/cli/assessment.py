"""`shrinkpath assess`"""

from typing import Any

import numpy as np
import polars as pl

from shrinkpath.cli import choices, dataset, terminal
from shrinkpath.cli.options import Assess, flag
from shrinkpath.cli.output import guarding, write_all
from shrinkpath.data.tables.reading import csv_text
from shrinkpath.errors import InputError
from shrinkpath.selection import Assessment, assess

FILES = {"scores.csv": "split", "frequencies.csv": "feature"}
UNUSED = {"split": (), "bootstrap": ("test_share",), "leave-group-out": ("repeats", "test_share")}


def run(options: Assess) -> None:
    if stray := choices.given(options, UNUSED[options.scheme]):
        raise InputError(f"{flag(min(stray))} has no meaning for --scheme {options.scheme}. Leave it out.")
    own = choices.given(options, ("scheme", "repeats", "test_share", "measure", "rule"))
    with guarding(options.out, FILES, options.inputs()):
        data = dataset.read(options)
        with data.rewording:
            result = assess(**data.arguments, **own)
        write_all(options.out, {name: csv_text(result.to_frame(by)).encode() for name, by in FILES.items()})
    chosen = result.to_frame().filter(pl.col("frequency") > 0)
    if options.json:
        terminal.show_json(data.description() | _description(result, chosen))
        return
    scores = [["model", *result.spread().values()], ["baseline", *result.spread(baseline=True).values()]]
    splits = result.to_frame("split").drop("split")
    terminal.show(
        terminal.facts(data.facts | {"Splits": str(result.plan)}),
        terminal.table([result.measure, *result.spread()], scores),
        terminal.lines(
            [
                f"The model beats the baseline in {'{} of {}'.format(*result.wins())} splits, "
                f"and selects a median of {np.median(result.n_selected):g} of the "
                f"{len(result.feature_names):,} features.",
                "The baseline has the unpenalized features alone, if there are any.",
                *result.notes,
            ]
        ),
        terminal.table(splits.columns, splits.rows()) if result.groups else None,
        terminal.table(chosen.columns, chosen.rows()) or terminal.text("No feature was selected."),
        terminal.text(f"Wrote {', '.join(FILES)} to {options.out}", "bold"),
    )


def _description(result: Assessment, chosen: pl.DataFrame) -> dict[str, Any]:
    return {
        "n_features": len(result.feature_names),
        "scheme": result.scheme,
        "groups": result.groups,
        "measure": result.measure,
        "mean": terminal.finite(result.score),
        "baseline_mean": terminal.finite(result.baseline_score),
        "scores": [*map(terminal.finite, result.scores)],
        "baseline": [*map(terminal.finite, result.baseline)],
        "frequency": dict(chosen["feature", "frequency"].rows()),
    }
