"""`shrinkpath fit`"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.cli.output import MODEL_FILES, model_files, refuse_overwriting, write_all
from shrinkpath.errors import InputError
from shrinkpath.files import tables
from shrinkpath.penalties import PENALTIES, Penalty
from shrinkpath.results import Model
from shrinkpath.selection import CrossValidation, cross_validate


@dataclass(frozen=True)
class Request:
    data: Path
    target: str
    family: str | None
    penalty: str | None
    l1_ratio: float | None
    q: float | None
    gamma: float | None
    ignore: list[str] | None
    unpenalized: list[str] | None
    sample_id: str | None
    positive: str | None
    weights: str | None
    offset: str | None
    max_features: int | None
    folds: int
    fold_groups: str | None
    measure: str
    rule: str
    seed: int
    out: Path
    as_json: bool


def run(request: Request) -> None:
    refuse_overwriting((request.out / name for name in MODEL_FILES), [request.data])
    penalty = _penalty(request)
    text = [name for name in (request.target, request.sample_id, request.fold_groups) if name]
    frame = tables.read_csv(request.data, text)
    X, y = _features(frame, request), tables.labels(frame[request.target])
    family = request.family or ("binomial" if y.n_unique() == 2 else "gaussian")
    if family != "binomial":
        y = tables.numeric(y, "A target must be numbers, or exactly two classes.")
    cv = cross_validate(
        X,
        y,
        family,
        penalty,
        folds=request.folds,
        fold_groups=tables.complete(frame[request.fold_groups]) if request.fold_groups else None,
        measure=request.measure,
        seed=request.seed,
        weights=tables.numeric(frame[request.weights]) if request.weights else None,
        offset=tables.numeric(frame[request.offset]) if request.offset else None,
        penalty_factor=dict.fromkeys(request.unpenalized, 0) if request.unpenalized else None,
        max_features=request.max_features,
        positive=_label(y, request.positive),
    )
    model = cv.model(request.rule)
    write_all(request.out, model_files(model))
    if request.as_json:
        print(json.dumps(_description(cv, model, request.rule, X.height), indent=2))
        return
    if request.family is None:
        print(
            f"Family: {family}, as {request.target!r} has {y.n_unique()} values. --family overrides this.\n"
        )
    print(f"{cv}\n\n{model}\n\nWrote {' and '.join(MODEL_FILES)} (rule {request.rule}) to {request.out}")


def _penalty(request: Request) -> Penalty:
    kind = PENALTIES[request.penalty or ("lasso" if request.l1_ratio is None else "elastic-net")]
    given = {
        name: value for name in ("l1_ratio", "q", "gamma") if (value := getattr(request, name)) is not None
    }
    if stray := given.keys() - {field.name for field in fields(kind) if field.init}:
        raise InputError(
            f"--{min(stray).replace('_', '-')} has no meaning for --penalty {request.penalty or 'lasso'}."
        )
    if request.penalty == "lq" and not given:
        raise InputError("--penalty lq needs --q.")
    return kind(**given)


def _features(frame: pl.DataFrame, request: Request) -> pl.DataFrame:
    """Every column that has no other role."""
    roles: dict[str, Sequence[str | None]] = {
        "--target": [request.target],
        "--id": [request.sample_id],
        "--weights": [request.weights],
        "--offset": [request.offset],
        "--fold-groups": [request.fold_groups],
        "--ignore": request.ignore or [],
    }
    taken: set[str] = set()
    for option, given in roles.items():
        tables.require_columns(frame, names := [name for name in given if name is not None], option)
        taken.update(names)
    tables.require_columns(frame, request.unpenalized or [], "--unpenalized")
    if both := sorted(taken.intersection(request.unpenalized or [])):
        raise InputError(
            f"--unpenalized names {listing(both)}, which another option takes out of the features."
        )
    if not (names := [name for name in frame.columns if name not in taken]):
        raise InputError(f"{request.data} has no column left to use as a feature.")
    return tables.features(frame, names, "Correct it, or leave the column out with --ignore or --id.")


def _label(y: pl.Series, text: str | None) -> Any:
    """The label that the command line's text stands for, in the target's own type."""
    if text is None or y.dtype == pl.String:
        return text
    number = pl.Series([text]).cast(pl.Float64, strict=False)[0]
    return text if number is None else number


def _description(cv: CrossValidation, model: Model, rule: str, n: int) -> dict[str, Any]:
    k = cv.lambdas.tolist().index(model.lam)
    score, se = (float(value) if math.isfinite(value) else None for value in (cv.mean[k], cv.se[k]))
    return {
        "n_samples": n,
        "n_features": len(model.feature_names),
        "family": model.family,
        "positive": model.positive,
        "penalty": str(model.penalty),
        "rule": rule,
        "lambda": model.lam,
        "measure": cv.measure,
        "score": score,
        "se": se,
        "violation": model.violation,
        "converged": model.converged,
        "intercept": model.intercept,
        "coefficients": dict(model.to_frame().select("feature", "coefficient").iter_rows()),
    }
