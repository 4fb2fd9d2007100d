"""A problem as raw arrays in a folder, which R and every NumPy can read."""

from pathlib import Path

import numpy as np
from scipy import sparse

from .problems import Problem


def write(problem: Problem, folder: Path) -> None:
    X = problem.X
    if sparse.issparse(X):
        layout = "sparse"
        X.data.tofile(folder / "X")
        X.indices.astype(np.int32).tofile(folder / "indices")
        X.indptr.astype(np.int32).tofile(folder / "indptr")
    else:
        layout = "columns" if X.flags.f_contiguous else "rows"
        X.ravel(order="F").tofile(folder / "X")
    problem.y.tofile(folder / "y")
    problem.lambdas.tofile(folder / "lambdas")
    (folder / "about").write_text(f"{X.shape[0]} {X.shape[1]} {layout} {problem.family} {problem.l1_ratio}\n")


def read(folder: Path, keep_order: bool) -> Problem:
    """Dense X comes back column-major, unless `keep_order`."""
    n, p, layout, family, l1_ratio = (folder / "about").read_text().split()
    shape, values = (int(n), int(p)), np.fromfile(folder / "X")
    if layout == "sparse":
        indices, indptr = (np.fromfile(folder / name, np.int32) for name in ("indices", "indptr"))
        X = sparse.csc_matrix((values, indices, indptr), shape)
    else:
        X = values.reshape(shape, order="F")
        if layout == "rows" and keep_order:
            X = np.ascontiguousarray(X)
    return Problem(X, np.fromfile(folder / "y"), family, float(l1_ratio), np.fromfile(folder / "lambdas"))
