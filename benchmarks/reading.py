"""The time and memory of read_table, beside Polars' read_csv with its defaults.

    python -m benchmarks.reading [--only wide quoted ...] [--rounds 3]

Each reading has a process of its own, with its imports done before the clock starts. The best round counts.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from shrinkpath import read_table

CASES = {  # rows, columns and way of writing
    "small": (72, 7129, "plain"),
    "genes-as-rows": (7129, 72, "transposed"),
    "tenth": (50, 50_000, "plain"),
    "wide": (500, 50_000, "plain"),
    "quoted": (500, 50_000, "as R does"),
    "decimal-commas": (500, 50_000, "as a German Excel does"),
    "tall": (100_000, 20, "plain"),
    "taller": (1_000_000, 20, "plain"),
    "tall-commas": (1_000_000, 20, "as a German Excel does"),
    "untidy": (1_000_000, 20, "by hand"),
}
SITES = ["Köln", "Oslo", "Portland, Maine"]
TOLD = {  # what read_csv cannot find by itself
    "as a German Excel does": {"separator": ";", "decimal_comma": True},
    "by hand": {"skip_lines": 1, "null_values": "NA"},
}


def write(file: Path, height: int, width: int, way: str) -> None:
    """A column of IDs, then numbers with four decimals."""
    rng, separator = np.random.default_rng(0), ";" if "German" in way else ","
    text = '"{}"'.format if "R" in way else str
    with file.open("w") as stream:
        print(*map(text, ["id", *(f"g{j}" for j in range(width))]), sep=separator, file=stream)
        for i in range(height):
            line = separator.join([text(f"s{i}"), *map(str, rng.standard_normal(width).round(4).tolist())])
            print(line.replace(".", ",") if "German" in way else line, file=stream)


def write_untidy(file: Path, height: int, width: int) -> None:
    """With a title, Windows' line ends, quoted IDs, a column of words, and NA in a twentieth of the cells."""
    rng = np.random.default_rng(0)
    numbers = rng.standard_normal((height, width)).round(4)
    numbers[rng.random(numbers.shape) < 0.05] = np.nan
    text = pl.DataFrame({"id": [f"s{i}" for i in range(height)], "site": rng.choice(SITES, height)})
    frame = text.hstack(pl.DataFrame(numbers, nan_to_null=True))
    with file.open("wb") as stream:
        stream.write(b"Trial 7\r\n")
        stream.flush()
        frame.write_csv(stream, line_terminator="\r\n", null_value="NA", quote_style="non_numeric")


def peak() -> int:
    """In bytes. Unlike getrusage's figure, Linux does not carry this one over from the parent."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


def measure(read: partial[pl.DataFrame]) -> tuple[float, float, int]:
    before, wall, cpu = peak(), time.perf_counter(), time.process_time()
    read()
    return time.perf_counter() - wall, time.process_time() - cpu, peak() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print("| file | read_table: s, CPU s, MB | read_csv: s, CPU s, MB | ratio of times |\n|---|---|---|---|")
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        for name in arguments.only:
            height, width, way = CASES[name]
            file = Path(folder) / "table.csv"
            (write_untidy if way == "by hand" else partial(write, way=way))(file, height, width)
            readers = (
                partial(read_table, file, transpose=way == "transposed"),
                partial(pl.read_csv, file, **TOLD.get(way, {})),
            )
            rounds = [
                [fresh.submit(measure, read).result() for read in readers] for _ in range(arguments.rounds)
            ]
            ours, theirs = np.min(rounds, axis=0)
            figures = (f"{wall:.3f}, {cpu:.3f}, {size / 1e6:,.0f}" for wall, cpu, size in (ours, theirs))
            label = f"{name}, {height:,} x {width:,}, {file.stat().st_size / 1e6:,.0f} MB"
            print("", label, *figures, f"{ours[0] / theirs[0]:.2f} |", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
