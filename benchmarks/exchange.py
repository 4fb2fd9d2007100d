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
        layout = "dense"
        X.ravel(order="F").tofile(folder / "X")
    problem.y.tofile(folder / "y")
    problem.lambdas.tofile(folder / "lambdas")
    problem.links.astype(np.int32).tofile(folder / "links")
    if problem.weights is not None:
        problem.weights.tofile(folder / "weights")
    if problem.stored is not None:
        np.save(folder / "stored.npy", problem.stored)
    about = [*X.shape, layout, problem.family, problem.l1_ratio, problem.penalty]
    (folder / "about").write_text(" ".join(map(str, about)) + "\n")


def read(folder: Path) -> Problem:
    n, p, layout, family, l1_ratio, penalty = (folder / "about").read_text().split()
    shape, values = (int(n), int(p)), np.fromfile(folder / "X")
    if layout == "sparse":
        indices, indptr = (np.fromfile(folder / name, np.int32) for name in ("indices", "indptr"))
        X = sparse.csc_matrix((values, indices, indptr), shape)
    else:
        X = values.reshape(shape, order="F")
    y, lambdas = np.fromfile(folder / "y").reshape(int(n), -1).squeeze(), np.fromfile(folder / "lambdas")
    links = np.fromfile(folder / "links", np.int32).reshape(-1, 2)
    weights = np.fromfile(file) if (file := folder / "weights").exists() else None
    stored = np.load(file) if (file := folder / "stored.npy").exists() else None
    return Problem(X, y, family, float(l1_ratio), lambdas, penalty, links, weights=weights, stored=stored)
