"""`assess` and `compare`: all scaling and tuning is done anew on the training rows of each split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.errors import InputError, option
from shrinkpath.families import Family
from shrinkpath.fitting import prepare_like_fit
from shrinkpath.inputs.dataset import takes_dataset
from shrinkpath.measures import Measure, as_measure
from shrinkpath.penalties import Lasso, Penalty
from shrinkpath.problem import Problem
from shrinkpath.selection.assessment import Assessment, Plan, Tuned
from shrinkpath.selection.class_shares import SHIFT_NOTE, intercept_shifts
from shrinkpath.selection.comparison import Comparison
from shrinkpath.selection.excerpt import weighted_rows
from shrinkpath.selection.job import Job, working
from shrinkpath.selection.method import Method
from shrinkpath.selection.related import Related, row_labels
from shrinkpath.selection.resampling import Sampler, each_left_out
from shrinkpath.selection.scoring import RANKING, can_score
from shrinkpath.selection.trial import Trial, ranking_columns
from shrinkpath.selection.tuning import Tuner
from shrinkpath.selection.unpenalized import fit_baseline


@takes_dataset(unused=("folds",))
def assess(
    X: Any,
    y: Any = None,
    family: str | Family = "gaussian",
    penalty: Penalty | Sequence[Penalty] = Lasso(),
    *,
    scheme: str = "split",
    repeats: int = 100,
    test_share: float = 1 / 3,
    fold_groups: Any = None,
    measure: str | None = None,
    folds: int = 10,
    rule: str = "min",
    relax: bool = False,
    adaptive: bool | Penalty = False,
    seed: int = 0,
    **fit_options: Any,
) -> Assessment:
    """Measures how well a cross-validated model predicts rows that had no part in fitting or tuning it.

    Args:
        penalty: One penalty, or a list to choose from inside each split.
        scheme: "split" tests on a stratified share of the rows, "bootstrap" on those that a resample missed,
            and "leave-group-out" on each of the `fold_groups` in turn.
        repeats: How many splits or resamples.
        test_share: The share of the rows, or of the `fold_groups`, that a split tests on.
        fold_groups: A label for each row, such as its subject or site. Rows that share one stay together,
            in the inner folds too. So do exact copies of a row, and the rows of a small Cox stratum.
        measure: By default "auc" for two classes, "error" for more, "concordance" for survival, "mse" for
            Gaussian y, and otherwise "deviance".
        folds: How many folds of a split's training rows tune its model, by deviance.
        rule: Which of that cross-validation's models is tested, "min" or "1se".
        relax: As in `cross_validate`.
        adaptive: As in `cross_validate`.
        seed: Decides the splits and their inner folds.
        fit_options: Any other argument of `fit`. Columns with a `penalty_factor` of 0 make the baseline.
    """
    options = dict(locals())
    del options["penalty"], options["fit_options"]
    return compare(penalties={"": penalty}, **options, **fit_options)[""]


@takes_dataset(unused=("folds",))
def compare(
    X: Any,
    y: Any = None,
    family: str | Family = "gaussian",
    penalties: Mapping[str, Any] | None = None,
    *,
    scheme: str = "split",
    repeats: int = 100,
    test_share: float = 1 / 3,
    fold_groups: Any = None,
    measure: str | None = None,
    folds: int = 10,
    rule: str = "min",
    relax: bool = False,
    adaptive: bool | Penalty = False,
    seed: int = 0,
    **fit_options: Any,
) -> Comparison:
    """Assesses several penalties on the same splits and inner folds. The options are those of `assess`.

    Args:
        penalties: A name for each penalty. In a penalty's place, a dict such as
            `{"penalty": Lasso(), "relax": True}` sets `relax`, `adaptive` or `max_features`
            for that one alone.
    """
    shared = {"relax": relax, "adaptive": adaptive, "max_features": fit_options.get("max_features")}
    methods, max_features = _methods(penalties, shared)
    folds, seed = checks.whole(folds, "folds", 2), checks.whole(seed, "seed", 0)
    rule = checks.choice(rule, "rule", ("min", "1se"))
    checks.require_same_order(X, fold_groups=fold_groups)
    task = prepare_like_fit(X, y, family, next(iter(methods.values())).penalties[0], **fit_options)
    problem, related = task.problem, Related.of(task.problem, fold_groups)
    measure = problem.family.measures[0] if measure is None else measure
    scorer = as_measure(measure, problem.family)
    plan = _plan(problem, scorer, scheme, repeats, test_share, fold_groups, related, seed)

    tasks = {
        name: replace(task, grid=replace(task.grid, max_features=max_features[name])) for name in methods
    }

    def run(job: Job, k: int) -> tuple[Trial, list[tuple[Tuned, Trial]]]:
        split, outcomes = plan.splits[k], []
        training, rows = weighted_rows(replace(problem.fold(split.weights(problem)), shared={}))
        test = partial(Trial.of, problem, split=split, measure=scorer, columns=ranked, shifts=plan.shifts)
        baseline, own = test(fit_baseline(job, training)), related.among(rows)
        for name, method in methods.items():
            part = job.part(name, " in ") if name else job
            tuned = Tuned.of(
                Tuner(tasks[name], method, own, seed + k).tune_inside(part, training, folds), rule
            )
            outcomes.append((tuned, test(tuned.model)))
            job.advance(1)
        return baseline, outcomes

    results = {name: Assessment(problem, method, plan, scorer) for name, method in methods.items()}
    baselines: list[Trial] = []
    trials: dict[str, list[Trial]] = {name: [] for name in methods}
    with working(task, "Assessing", len(plan.splits) * len(methods)) as job:
        fit_baseline(job, problem)
        ranked = ranking_columns(problem, plan.splits, job.threads) if plan.groups else None
        for baseline, outcomes in job.map(run, range(len(plan.splits)), "split"):
            baselines.append(baseline)
            for name, (tuned, trial) in zip(methods, outcomes, strict=True):
                results[name]._add(tuned)
                trials[name].append(trial)
    for name, result in results.items():
        result._score(problem, trials[name], baselines, scorer)
    job.warn(problem.tol)
    return Comparison(results)


def _methods(penalties: Any, shared: dict[str, Any]) -> tuple[dict[str, Method], dict[str, int | None]]:
    """Each name's method, and its `max_features`."""
    if not isinstance(penalties, Mapping) or not penalties or not all(isinstance(k, str) for k in penalties):
        raise InputError(
            'penalties must give each penalty a name, as in {"net": sh.ElasticNet(), "lasso": sh.Lasso()}.'
        )
    methods, max_features = {}, {}
    for name, given in penalties.items():
        options = shared | (dict(given) if isinstance(given, Mapping) else {"penalty": given})
        if options.keys() != {"penalty", *shared}:
            raise InputError(
                f"penalties[{name!r}] must hold 'penalty', and may hold {checks.listing([*shared])}."
            )
        most = options.pop("max_features")
        max_features[name] = None if most is None else checks.whole(most, "max_features", 0)
        methods[name] = Method.checked(**options)
    return methods, max_features


def _plan(
    problem: Problem,
    measure: Measure,
    scheme: str,
    repeats: int,
    test_share: float,
    fold_groups: Any,
    related: Related,
    seed: int,
) -> Plan:
    scheme = checks.choice(scheme, "scheme", ("split", "bootstrap", "leave-group-out"))
    repeats, share = checks.whole(repeats, "repeats", 1), checks.between(test_share, "test_share", 0, 1, "()")
    if scheme != "leave-group-out":
        sampler = Sampler(problem, related, measure, seed)
        draws = (sampler.split(share) if scheme == "split" else sampler.bootstrap() for _ in range(repeats))
        return Plan(scheme, [split for (split,) in draws], None, related.notes())
    if fold_groups is None:
        raise InputError("scheme 'leave-group-out' needs fold_groups: a label, such as a site, for each row.")
    if not can_score(problem, np.flatnonzero(problem.weights), measure):
        raise InputError(
            f"measure {measure.name!r} needs {RANKING[measure.name]}. Use {option('measure', 'deviance')}."
        )
    present = np.unique(row_labels(fold_groups, "fold_groups", problem)[problem.weights > 0]).tolist()
    splits = each_left_out(problem, related, present)
    shifts = intercept_shifts(problem, splits, related.given)
    return Plan(scheme, splits, present, related.notes() + [SHIFT_NOTE] * (shifts is not None), shifts)
