"""Sets up the peers, times every solver on the same problems, and prints the results as Markdown."""

import argparse
import subprocess
import sys
from collections.abc import Iterable

from . import ladder, report
from .comparisons import COMPARISONS
from .measurements import MEASUREMENTS
from .problems import CORE, PROBLEMS
from .race import race
from .solvers import ALL_SOLVERS, SOLVERS, NoResultError
from .structured import STRUCTURED
from .sweep import SWEEP

EPILOG = "A flag without names chooses them all. Without any of the first three flags, everything runs."


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__, epilog=EPILOG)
    parts = {
        "problems": PROBLEMS | SWEEP,
        "ladder": STRUCTURED | CORE,
        "measurements": MEASUREMENTS | COMPARISONS,
    }
    for flag, names in (parts | {"solvers": ALL_SOLVERS}).items():
        parser.add_argument(
            f"--{flag}", nargs="*", choices=list(names), metavar="NAME", help=", ".join(names)
        )
    parser.add_argument("--rounds", type=int, default=5, help="keep the best of this many (default: 5)")
    parser.add_argument("--cap", type=float, default=30, help="a peer's seconds on a problem (default: 30)")
    options = parser.parse_args()
    if options.rounds < 1 or options.cap <= 0:
        parser.error("--rounds and --cap must be positive")
    asked = [part for part in parts if getattr(options, part) is not None] or list(parts)
    for part in asked:
        setattr(options, part, getattr(options, part) or list(parts[part]))
    options.solvers = options.solvers or list(ALL_SOLVERS)
    return options


def table(problems: list[str], solvers: list[str], rounds: int, cap: float) -> list[str]:
    """Print the table and return the notes that go below it."""
    results, rows, skipped = {}, [], []
    for name in problems:
        print(name, file=sys.stderr)
        try:
            problem = (PROBLEMS | SWEEP)[name]()
        except FileNotFoundError as error:
            skipped.append(f"Skipped {name}: {error.filename} is absent")
            continue
        results[name] = race(problem, {solver: SOLVERS[solver] for solver in solvers}, rounds, cap)
        rows.append(report.row(name, problem, solvers, results[name]))
    print(report.header(solvers), *rows, "", sep="\n", flush=True)
    return [*report.summary(results), *skipped]


def bullets(lines: Iterable[str]) -> None:
    for line in lines:
        print(f"- {line}", flush=True)


def main() -> None:
    options = parse()
    if options.problems:
        solvers = [name for name in options.solvers if name in SOLVERS]
        bullets(table(options.problems, solvers, options.rounds, options.cap))
    if options.ladder:
        for line in ladder.lines(options.ladder, options.solvers, options.rounds, options.cap):
            print(line, flush=True)
    for name in options.measurements or []:
        print(name, file=sys.stderr)
        try:
            if name in COMPARISONS:
                print(*COMPARISONS[name].lines(options.solvers, options.rounds), sep="\n", flush=True)
            else:
                bullets(MEASUREMENTS[name](options.solvers, options.rounds))
        except (NoResultError, subprocess.CalledProcessError):
            bullets([f"The {name} measurement failed"])
    bullets(report.setting(options.solvers))


if __name__ == "__main__":
    main()
