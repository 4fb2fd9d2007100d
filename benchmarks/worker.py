"""Times one task in a process of its own: `python -m benchmarks.worker TASK FOLDER`.

After a warm-up it prints "ready" and reads a tightening of the solver's tolerance. It prints "fitted" after
the first fit, writes the seconds and the task's output to FOLDER/result, and is ready again.
worker.R does the same.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np

from . import exchange, tasks

WARM_UP_LAMBDAS = 5
SHORT = 0.5  # Seconds. A fit is repeated until this much is spent, and its best time is kept.


def main(name: str, folder: Path) -> None:
    task, ours = getattr(tasks, name), name.startswith("shrinkpath")
    problem = exchange.read(folder)
    if not ours:
        warnings.simplefilter("ignore")
    # shrinkpath loads some kernels only late in a path; the peers compile everything at once.
    task(problem if ours else problem._replace(lambdas=problem.lambdas[:WARM_UP_LAMBDAS]))
    print("ready", flush=True)
    for tightening in sys.stdin:
        times: list[float] = []
        while sum(times) < SHORT:
            start = time.perf_counter()
            output = task(problem._replace(tightening=float(tightening)))
            times.append(time.perf_counter() - start)
            if len(times) == 1:
                print("fitted", flush=True)
        np.append(min(times), output()).tofile(folder / "result")
        print("ready", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
