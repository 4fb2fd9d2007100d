"""`shrinkpath demo`"""

import numpy as np
import polars as pl

from shrinkpath.cli import terminal, training
from shrinkpath.cli.options import Demo
from shrinkpath.cli.output import write_all
from shrinkpath.cli.recipe import Recipe
from shrinkpath.data.tables.reading import csv_text
from shrinkpath.selection import cross_validate
from shrinkpath.simulation import simulate


def run(options: Demo) -> None:
    X, y, truth = simulate()
    cv, causal = cross_validate(X, y), np.flatnonzero(truth)
    model = cv.model()
    coef, others = model.coef, np.setdiff1d(model.selected, causal)
    data = f"Simulated {X.shape[0]} rows and {X.shape[1]:,} columns, {len(causal)} of them causal"
    lines = [
        f"Recovered {np.count_nonzero(coef[causal])} of {len(causal)} causal columns. "
        f"{len(others)} others were selected too, none larger than {abs(coef[others]).max(initial=0):.2f}."
    ]
    if options.out is not None:
        files = training.outputs(cv, "min", Recipe(targets=["y"]), "The demo", {"Data": data})
        table = pl.DataFrame(X, list(model.feature_names), orient="row").with_columns(y=y)
        files["demo.csv"] = csv_text(table).encode()
        write_all(options.out, files, training.stale(options.out, files, []))
        lines.append(f"Wrote {', '.join(files)} to {options.out}")
    rows = [[model.feature_names[j], truth[j], coef[j]] for j in causal]
    terminal.show(
        terminal.text(f"{data}."),
        *training.overview(cv, "min"),
        terminal.table(["causal column", "true", "estimated"], rows),
        terminal.lines(lines, "bold"),
    )
