"""`shrinkpath demo`"""

from io import BytesIO
from pathlib import Path

import numpy as np

from shrinkpath.display import table
from shrinkpath.selection import CrossValidation, cross_validate
from shrinkpath.simulation import simulate


def run(out: Path | None) -> None:
    X, y, truth = simulate()
    causal = np.flatnonzero(truth)
    print(f"Simulated {X.shape[0]} rows and {X.shape[1]:,} columns, {len(causal)} of them causal.\n")
    cv = cross_validate(X, y)
    model = cv.model()
    coef, others = model.coef, np.setdiff1d(model.selected, causal)
    print(f"{cv}\n")
    print(
        table(
            ["causal column", "true", "estimated"],
            ([model.feature_names[j], truth[j], coef[j]] for j in causal),
        )
    )
    print(
        f"\nRecovered {np.count_nonzero(coef[causal])} of {len(causal)} causal columns. "
        f"{len(others)} others were selected too, none larger than {abs(coef[others]).max(initial=0):.2f}.\n"
        f"{cv.path.converged.sum()} of {len(cv.path)} lambdas are certified optimal "
        f"(worst violation {cv.path.violation.max():.0e})."
    )
    if out is not None:
        from shrinkpath.cli.output import model_files, write_all

        files = model_files(model) | {"demo.png": _picture(cv)}
        write_all(out, files)
        print(f"Wrote {', '.join(files)} to {out}")


def _picture(cv: CrossValidation) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 4.5), layout="constrained")
    left, right = figure.subplots(1, 2)
    cv.path.plot(left)
    cv.plot(right)
    figure.savefig(picture := BytesIO(), format="png")
    return picture.getvalue()
