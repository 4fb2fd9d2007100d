"""What a Python worker times. Each task imports its own solver, since no environment has them all.

A task returns a function that builds its output, so that unpacking a result is not timed.
A path's output has a row per lambda: the intercept, then the coefficients, each with its outputs side by
side. A solver that picks its own lambdas puts each at the start of its row.
"""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .problems import MCP_GAMMA, TWEEDIE_POWER, Problem, set_bounds

Output = Callable[[], np.ndarray]
FOLDS = 10


def shrinkpath_arguments(problem: Problem) -> tuple[Any, ...]:
    import shrinkpath as sh

    X, y, family, l1_ratio, _, penalty, links, *_ = problem
    penalties = {
        "net": lambda: {0: sh.Ridge(), 1: sh.Lasso()}.get(l1_ratio, sh.ElasticNet(l1_ratio)),
        "group": lambda: sh.GroupLasso(links[:, 0]),
        "multi-task": lambda: sh.MultiTask(),
        "overlap": lambda: sh.OverlapGroupLasso(np.split(links[:, 1], set_bounds(links)[1:-1])),
        "graph": lambda: sh.GraphLasso(links),
        "network": lambda: sh.Network(links, l1_ratio),
        "tree-2": lambda: sh.TreeLasso(links[:, 1], norm=2),
        "tree-inf": lambda: sh.TreeLasso(links[:, 1], norm=np.inf),
    }
    y = sh.Survival(*y.T) if family == "cox" else y.astype(int) if family == "multinomial" else y
    X = X if problem.stored is None else problem.stored
    return X, y, sh.Tweedie(TWEEDIE_POWER) if family == "tweedie" else family, penalties[penalty]()


def shrinkpath(problem: Problem) -> Output:
    import shrinkpath as sh

    path = sh.fit(*shrinkpath_arguments(problem), lambdas=problem.lambdas, weights=problem.weights, threads=1)

    def output() -> np.ndarray:
        intercept, coef = path.intercept, path.coef
        if (X := problem.stored) is not None:
            intercept, coef = intercept + coef @ X.mean(0, float), coef * X.std(0, float)
        return np.concatenate([intercept[:, None], coef], axis=1)

    return output


def shrinkpath_mcp(problem: Problem) -> Output:
    import shrinkpath as sh

    path = sh.fit(problem.X, problem.y, penalty=sh.MCP(gamma=MCP_GAMMA), lambdas=problem.lambdas, threads=1)
    return lambda: np.column_stack([path.intercept, path.coef])


def shrinkpath_lars(problem: Problem) -> Output:
    import shrinkpath as sh

    path = sh.lars(problem.X, problem.y, threads=1)
    return lambda: np.column_stack([path.lambdas, path.intercept, path.coef])


def shrinkpath_cv(problem: Problem) -> Output:
    import shrinkpath as sh

    labels = np.arange(len(problem.y)) % FOLDS
    cv = sh.cross_validate(*shrinkpath_arguments(problem), folds=labels, lambdas=problem.lambdas, threads=2)
    return lambda: cv.mean


def shrinkpath_assess(problem: Problem) -> Output:
    import shrinkpath as sh

    study = sh.assess(*shrinkpath_arguments(problem), measure="auc", lambdas=problem.lambdas, threads=2)
    return lambda: study.scores


def shrinkpath_leave_one_out(problem: Problem) -> Output:
    import shrinkpath as sh

    cv = sh.leave_one_out(*shrinkpath_arguments(problem), lambdas=problem.lambdas, threads=1)
    return lambda: cv.mean


def shrinkpath_memory(problem: Problem) -> Output:
    import shrinkpath as sh

    tracemalloc.start()
    path = sh.fit(*shrinkpath_arguments(problem), lambdas=problem.lambdas, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return lambda: np.array([peak, path.n_selected.max()])


def gram_pays(problem: Problem) -> bool:
    n, p = problem.X.shape
    return problem.family == "gaussian" and n > p and not sparse.issparse(problem.X)


def centring(problem: Problem) -> dict[str, np.ndarray]:
    """How scikit-learn's and celer's path functions take an intercept; dense X and y are centred already."""
    if not sparse.issparse(problem.X):
        return {}
    return {"X_offset": np.ravel(problem.X.mean(axis=0)), "X_scale": np.ones(problem.X.shape[1])}


def with_gaussian_intercept(problem: Problem, coef: np.ndarray) -> np.ndarray:
    return np.column_stack([problem.y.mean() - coef @ np.ravel(problem.X.mean(axis=0)), coef])


def with_zero_intercept(coef: np.ndarray) -> np.ndarray:
    return np.insert(coef, 0, 0, axis=1)


def adelie(problem: Problem) -> Output:
    import adelie as ad

    X, y, family, l1_ratio, lambdas, penalty, links, tightening, *_ = problem
    tol, outputs = 1e-7 * tightening, problem.outputs
    options = {"alpha": l1_ratio, "tol": tol, "max_iters": 10**8, "early_exit": False, "progress_bar": False}
    options["lmda_path"] = lambdas / outputs  # It divides the loss by the number of outputs.
    if penalty == "group":
        options["groups"] = set_bounds(links)[:-1]
    if penalty == "multi-task":
        options["penalty"] = np.ones(X.shape[1])
    elif gram_pays(problem):
        state = ad.gaussian_cov((X.T @ X).T / len(y), X.T @ y / len(y), **options)
        return lambda: with_gaussian_intercept(problem, state.betas.toarray())
    if family == "cox":
        loss = ad.glm.cox(np.zeros(len(y)), *y.T.copy())
    elif family == "multinomial":
        loss = ad.glm.multinomial(np.eye(outputs)[y.astype(int)])
    else:
        loss = ad.glm.multigaussian(y) if outputs > 1 else getattr(ad.glm, family)(y, weights=problem.weights)
    design = ad.matrix.sparse(X) if sparse.issparse(X) else X
    state = ad.grpnet(design, loss, irls_tol=tol, intercept=family != "cox", **options)
    return lambda: np.column_stack([state.intercepts, state.betas.toarray()])


def scikit_learn(problem: Problem) -> Output:
    from sklearn.linear_model import enet_path

    X, y, _, l1_ratio, lambdas, *_ = problem
    options = {"precompute": X.T @ X, "Xy": X.T @ y} if gram_pays(problem) else {"precompute": False}
    options |= centring(problem)
    coef = enet_path(X, y, l1_ratio=l1_ratio, alphas=lambdas, copy_X=False, check_input=False, **options)[1]
    return lambda: with_gaussian_intercept(problem, coef.T)


def ridge_cv(problem: Problem) -> Output:
    from sklearn.linear_model import RidgeCV

    X, y, _, _, lambdas, *_ = problem
    model = RidgeCV(len(y) * lambdas, fit_intercept=False).fit(X, y)
    return lambda: np.append(model.alpha_ / len(y), with_gaussian_intercept(problem, model.coef_[None]))


def lars_path(problem: Problem) -> Output:
    from sklearn import linear_model

    X, y, _, _, lambdas, *_ = problem
    # It allocates for max_iter steps, so this is the cap of R's lars, which no path here comes near.
    options = {"method": "lasso", "alpha_min": lambdas[-1], "max_iter": 8 * min(X.shape)}
    knots, _, coef = linear_model.lars_path(X, y, **options)
    return lambda: np.column_stack([knots, with_gaussian_intercept(problem, coef.T)])


def celer(problem: Problem) -> Output:
    from celer.homotopy import celer_path, mtl_path

    X, y, _, l1_ratio, lambdas, penalty, links, tightening, *_ = problem
    # The defaults of celer's estimators; those of its path functions are tighter and slower.
    options = {"alphas": lambdas, "tol": 1e-4 * tightening, "prune": True, "max_iter": 100}
    if penalty == "multi-task":
        coef = mtl_path(X, y, **options)[1]
        return lambda: with_zero_intercept(coef.T)
    if penalty == "group":
        sizes = np.diff(set_bounds(links))
        coef = celer_path(X, y, "grouplasso", groups=sizes.tolist(), weights=np.sqrt(sizes), **options)[1]
    else:
        coef = celer_path(X, y, "lasso", l1_ratio=l1_ratio, **options, **centring(problem))[1]
    return lambda: with_gaussian_intercept(problem, coef.T)


def skglm(problem: Problem) -> Output:
    from skglm.penalties import L1, L1_plus_L2

    return skglm_path(problem, L1 if problem.l1_ratio == 1 else lambda lam: L1_plus_L2(lam, problem.l1_ratio))


def skglm_mcp(problem: Problem) -> Output:
    from skglm.penalties import MCPenalty

    return skglm_path(problem, lambda lam: MCPenalty(lam, MCP_GAMMA))


def skglm_path(problem: Problem, penalty: Callable[[float], Any]) -> Output:
    from skglm import datafits, solvers

    X, y, family, _, lambdas, *_ = problem
    if family == "gaussian":
        solver, loss = solvers.AndersonCD(), datafits.Quadratic()
    else:
        solver, loss, y = solvers.ProxNewton(), datafits.Logistic(), 2 * y - 1
    coef, eta, rows = np.zeros(X.shape[1] + 1), np.zeros(len(y)), []
    for lam in lambdas:
        coef = solver.solve(X, y, loss, penalty(lam), coef, eta)[0]  # Updates eta in place.
        rows.append(coef.copy())
    return lambda: np.roll(rows, 1, axis=1)


def skglm_blocks(problem: Problem) -> Output:
    """With the solvers and tolerance of its estimators. Tightened, the tolerance follows lambda."""
    from skglm import datafits, penalties, solvers

    X, y, family, _, lambdas, penalty, links, tightening, *_ = problem
    if penalty == "multi-task":
        solver, loss, at = (
            solvers.MultiTaskBCD(fit_intercept=False),
            datafits.QuadraticMultiTask(),
            penalties.L2_1,
        )
    else:
        groups = set_bounds(links).astype(np.int32), links[:, 1].copy()
        weights = np.sqrt(np.diff(groups[0]))
        at = partial(penalties.WeightedGroupL2, weights=weights, grp_ptr=groups[0], grp_indices=groups[1])
        if family == "gaussian":
            solver, loss = solvers.GroupBCD(max_epochs=50_000), datafits.QuadraticGroup(*groups)
        else:
            solver, loss = solvers.GroupProxNewton(fit_intercept=True), datafits.LogisticGroup(*groups)
            y = 2 * y - 1
    coef, eta, rows = np.zeros((X.shape[1] + solver.fit_intercept, *y.shape[1:])), np.zeros(y.shape), []
    for lam in lambdas:
        solver.tol = 1e-4 * (tightening * lam / lambdas[-1] if tightening < 1 else 1)
        coef = solver.solve(X, y, loss, at(lam), coef, eta)[0]
        rows.append(coef.copy())
    return lambda: np.roll(rows, 1, axis=1) if solver.fit_intercept else with_zero_intercept(rows)


def glum(problem: Problem) -> Output:
    from glum import GeneralizedLinearRegressor, TweedieDistribution

    X, y, family, l1_ratio, lambdas, *_ = problem
    family = TweedieDistribution(TWEEDIE_POWER) if family == "tweedie" else family
    options = {"family": family, "l1_ratio": l1_ratio, "alpha": lambdas.tolist(), "alpha_search": True}
    model = GeneralizedLinearRegressor(**options, gradient_tol=1e-4 * problem.tightening).fit(X, y)
    return lambda: np.column_stack([model.intercept_path_, model.coef_path_])


def spams(problem: Problem) -> Output:
    """FISTA, each lambda starting from the last. An empty root of weight 0 joins the trees into one."""
    from spams import fistaTree

    X, y, _, _, lambdas, penalty, links, tightening, *_ = problem
    n, p = X.shape
    tree = {
        "eta_g": np.append(0.0, np.ones(p)),
        "groups": sparse.csc_matrix((np.ones(p, bool), links.T + 1), (p + 1, p + 1)),
        "own_variables": np.append(0, np.arange(p)).astype(np.int32),
        "N_own_variables": np.append(0, np.ones(p)).astype(np.int32),
    }
    options = {"loss": "square", "regul": penalty.replace("-", "-l"), "tol": 1e-6 * tightening}
    # Its duality gap for the infinity norm can be negative, and it then stops at the first check of it.
    options["it0"] = round(100 / np.sqrt(tightening))
    coef, rows = np.zeros((p, 1)), []
    for lam in lambdas:
        coef = fistaTree(y[:, None], X, coef, tree, numThreads=1, lambda1=n * lam, max_it=10**6, **options)
        rows.append(coef)
    return lambda: with_zero_intercept(rows)
