"""Each peer at its default tolerance, then tightened to our accuracy."""

import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from . import environments, exchange, report
from .problems import CORE, Problem
from .race import judge_path
from .solvers import ALL_SOLVERS, OURS, CappedError, NoResultError, started
from .structured import STRUCTURED, duplicated

ACCURACY = 1e-4
AIM = 0.7 * ACCURACY  # A little inside, so that one more rung is usually enough.
LEAST_CAP = 2.0
CLEAR_LEAD = 12
LEGEND = (
    "Seconds for 100 lambdas on one thread (worst violation, as a share of lam * l1_ratio). Each peer's "
    f"tolerance is then tightened until its violation is at most {ACCURACY:.0e}. A peer is cut off at the "
    f"cap or, after {LEAST_CAP:g} s, once it is slower than another peer that reached that accuracy or, "
    f"outside the core problems, {CLEAR_LEAD} times slower than shrinkpath."
)


class Contender(NamedTuple):
    solver: str
    power: float = 1  # Its tolerance goes as this power of the violation.
    task: str | None = None
    recast: Callable[[Problem], Problem] = lambda problem: problem  # What it is given, and judged on.
    remark: str = ""
    rungs: int = 5


class Rung(NamedTuple):
    seconds: float  # A lower bound, if there is no violation.
    violation: float | None = None
    failure: str = ""


def frozen(network: Problem) -> Problem:
    return network._replace(penalty="frozen-network")


def peers(problem: Problem) -> list[Contender]:
    """Those that can take the problem, the likely winner first."""
    adelie, glmnet = Contender("adelie", 2), Contender("glmnet", 2)
    celer, skglm = Contender("celer"), Contender("skglm", task="skglm_blocks")
    match problem.penalty, problem.family:
        case "group", "gaussian":
            return [adelie, celer, skglm]
        case "group", _:
            return [adelie, skglm]
        case "multi-task", "gaussian":
            return [glmnet, adelie, celer, skglm]
        case "multi-task", _:
            return [glmnet, adelie]
        case "net", "gaussian" | "binomial":
            return [adelie, glmnet]
        case "net", "multinomial":  # adelie always groups the classes.
            return [glmnet]
        case "net", "cox" | "poisson":
            return [glmnet._replace(rungs=1), adelie._replace(rungs=1)]
        case "net", _:
            return [Contender("glum", rungs=1)]
        case "overlap", _:
            return [adelie._replace(recast=duplicated, remark="on duplicated columns")]
        case "tree-2" | "tree-inf", _:
            return [Contender("spams")]
        case "network", _:
            # The augmented rows depend on lambda and glmnet has no warm start. With the rows frozen, one call
            # makes a whole path, though of another objective.
            exact = glmnet._replace(task="network", remark="augmented, a call a lambda")
            return [exact, exact._replace(recast=frozen, remark="augmented once (another objective)")]
    return []


def climb(contender: Contender, problem: Problem, cap: float | None) -> Iterator[Rung]:
    """The default fit, then ever tighter ones until one is accurate."""
    solver, problem = ALL_SOLVERS[contender.solver], contender.recast(problem)
    if solver.environment:
        environments.install(solver.environment)
    with tempfile.TemporaryDirectory() as folder:
        exchange.write(problem, Path(folder))
        try:
            with started(solver._replace(task=contender.task or solver.task), Path(folder)) as fit:
                tightening = 1.0
                for _ in range(contender.rungs):
                    seconds, output = fit(tightening, cap)
                    rung = Rung(seconds, judge_path(problem, output))
                    print(f"  {contender.solver} at {tightening:.0e}: {cell(rung)}", file=sys.stderr)
                    yield rung
                    if not rung.violation > ACCURACY:
                        return
                    tightening *= (AIM / rung.violation) ** contender.power
        except CappedError as error:
            yield Rung(error.cap, failure=str(error))
        except NoResultError as error:
            yield Rung(math.inf, failure=str(error))


def best_of(rounds: int, contender: Contender, problem: Problem, cap: float | None) -> list[Rung]:
    climbs = [list(climb(contender, problem, cap)) for _ in range(rounds)]
    return [min(rungs, key=lambda rung: rung.seconds) for rungs in zip(*climbs, strict=False)]


def cell(rung: Rung) -> str:
    return rung.failure or f"{rung.seconds:.3g} ({rung.violation:.0e})"


def ratio(peer: Rung, ours: Rung) -> str:
    if math.isinf(peer.seconds + ours.seconds):
        return "-"
    return f"{'over ' if peer.failure else ''}{peer.seconds / ours.seconds:.1f}x"


def rows(problem: Problem, solvers: list[str], rounds: int, cap: float, lead: float) -> Iterator[list[str]]:
    ours = Rung(math.inf, failure="-")
    if OURS in solvers:
        [ours] = best_of(rounds, Contender(OURS, rungs=1), problem, None)
    contenders = [peer for peer in peers(problem) if peer.solver in solvers]
    if not contenders:
        yield [cell(ours), *"-----"]
    to_beat = lead * ours.seconds
    for peer in contenders:
        rungs = best_of(rounds, peer, problem, min(cap, max(to_beat, LEAST_CAP)))
        default, tight = rungs[0], rungs[-1]
        # Where the last rung failed, the one before shows how near the peer came.
        reached = ", then ".join(map(cell, rungs[1:][-2:] if tight.failure else [tight])) or cell(tight)
        tightened = [reached, ratio(tight, ours)] if peer.rungs > 1 else ["-", "-"]
        name = f"{peer.solver} {peer.remark}".strip()
        yield [cell(ours), name, cell(default), ratio(default, ours), *tightened]
        if not tight.failure and tight.violation <= ACCURACY:
            to_beat = min(to_beat, tight.seconds)


def lines(names: list[str], solvers: list[str], rounds: int, cap: float) -> Iterator[str]:
    titles = ["problem", "n x p", OURS, "peer", "default", f"/ {OURS}", "tightened", f"/ {OURS}"]
    yield from ["", LEGEND, "", report.heading(titles)]
    for name in names:
        print(name, file=sys.stderr)
        try:
            problem = (STRUCTURED | CORE)[name]()
        except FileNotFoundError as error:
            print(f"Skipped: {error.filename} is absent", file=sys.stderr)
            continue
        shape = " x ".join(f"{size:,}" for size in (*problem.X.shape, problem.outputs) if size > 1)
        for row in rows(problem, solvers, rounds, cap, math.inf if name in CORE else CLEAR_LEAD):
            yield report.line([name, shape, *row])
    yield ""
