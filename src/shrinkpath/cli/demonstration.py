"""`shrinkpath demo`"""

import numpy as np
import polars as pl

from shrinkpath.cli import terminal, training
from shrinkpath.cli.options import Demo
from shrinkpath.cli.output import write_all
from shrinkpath.data.dataset import Dataset
from shrinkpath.data.tables.reading import csv_text
from shrinkpath.selection import cross_validate
from shrinkpath.simulation import simulate


def run(options: Demo) -> None:
    X, y, truth = simulate()
    table = pl.DataFrame(X, [f"x{j}" for j in range(X.shape[1])], orient="row").with_columns(y=y)
    data = Dataset(table, "y")
    cv, causal = cross_validate(data), np.flatnonzero(truth)
    model = cv.model()
    coef, others = model.coef, np.setdiff1d(model.selected, causal)
    told = f"Simulated {X.shape[0]} rows and {X.shape[1]:,} columns, {len(causal)} of them causal"
    lines = [
        f"Recovered {np.count_nonzero(coef[causal])} of {len(causal)} causal columns. "
        f"{len(others)} others were selected too, none larger than {abs(coef[others]).max(initial=0):.2f}."
    ]
    if options.out is not None:
        stale = training.replaced_files(options.out, data, options.replace)
        files = training.outputs(cv, "min", "The demo", {"Data": told}) | {
            "demo.csv": csv_text(table).encode()
        }
        write_all(options.out, files, set(stale).difference(files))
        lines.append(f"Wrote {', '.join(files)} to {options.out}")
    rows = [[model.feature_names[j], truth[j], coef[j]] for j in causal]
    terminal.show(
        terminal.text(f"{told}."),
        *training.overview(cv, "min"),
        terminal.table(["causal column", "true", "estimated"], rows),
        terminal.lines(lines, "bold"),
    )
