"""`shrinkpath assess`"""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from shrinkpath.cli import choices, terminal
from shrinkpath.cli.analysis import Call
from shrinkpath.cli.options import Assess
from shrinkpath.cli.output import guarding, require_same_target, write_all
from shrinkpath.cli.wording import reworded, rewording
from shrinkpath.data.tables.reading import csv_text
from shrinkpath.errors import InputError, option
from shrinkpath.selection import Assessment, assess

TABLES, SUMMARY = {"scores.csv": "split", "frequencies.csv": "feature"}, "assessment.json"
FILES = [*TABLES, SUMMARY]
UNUSED = {"split": (), "bootstrap": ("test_share",), "leave-group-out": ("repeats", "test_share")}


def run(options: Assess) -> None:
    if stray := choices.given(options, UNUSED[options.scheme]):
        raise InputError(f"{option(min(stray))} has no meaning for --scheme {options.scheme}. Leave it out.")
    own = choices.given(options, ("scheme", "repeats", "test_share", "measure", "rule"))
    with guarding(options.out, FILES, options.inputs()):
        call = Call.of(options)
        if (options.out / SUMMARY).is_file():
            require_same_target(
                options.out, FILES, _earlier_target(options), call.data.recipe.targets, options.replace
            )
        with rewording():
            result = assess(call.data, **call.arguments, **own)
        chosen = result.to_frame().filter(pl.col("frequency") > 0)
        description = call.description() | _description(result, chosen)
        files = {name: csv_text(result.to_frame(by)).encode() for name, by in TABLES.items()}
        write_all(options.out, files | {SUMMARY: json.dumps(description, indent=2).encode()})
    if options.json:
        terminal.show_json(description)
        return
    scores = [["model", *result.spread().values()], ["baseline", *result.spread(baseline=True).values()]]
    splits = result.to_frame("split").drop("split")
    terminal.show(
        terminal.facts(call.facts() | {"Splits": str(result.plan)}),
        terminal.table([result.measure, *result.spread()], scores),
        terminal.lines(
            [
                f"The model beats the baseline in {'{} of {}'.format(*result.wins())} splits, "
                f"and selects a median of {np.median(result.n_selected):g} of the "
                f"{len(result.feature_names):,} features.",
                "The baseline has the unpenalized features alone, if there are any.",
                *map(reworded, result.notes),
            ]
        ),
        terminal.table(splits.columns, splits.rows()) if result.groups else None,
        terminal.table(chosen.columns, chosen.rows()) or terminal.text("No feature was selected."),
        terminal.text(f"Wrote {', '.join(FILES)} to {options.out}", "bold"),
    )


def _earlier_target(options: Assess) -> list[str]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return list(json.loads((options.out / SUMMARY).read_bytes())["target"])
    return []


def _description(result: Assessment, chosen: pl.DataFrame) -> dict[str, Any]:
    return {
        "n_features": len(result.feature_names),
        "scheme": result.scheme,
        "groups": result.groups,
        "measure": result.measure,
        "mean": terminal.finite(result.score),
        "baseline_mean": terminal.finite(result.baseline_score),
        "notes": [*map(reworded, result.notes)],
        "scores": [*map(terminal.finite, result.scores)],
        "baseline": [*map(terminal.finite, result.baseline)],
        "frequency": dict(chosen["feature", "frequency"].rows()),
    }
