"""Every penalty from the command line, with its files, against the library on arrays."""

import json
from pathlib import Path

import polars as pl
import pytest
from commands import NAMES, assert_same, caller, simulated, tuned

import shrinkpath as sh

run = pytest.fixture(caller)
table = pytest.fixture(simulated)

FIT = "fit data.csv --folds 3 --out o --json"
GROUPS = [j // 3 for j in range(12)]
SETS = {"a": [0, 1, 2, 3, 4, 5], "b": [4, 5, 6, 7], "c": [7, 8, 9, 10]}
EDGES = [(j, j + 1) for j in range(10)]
FILES = {
    "groups.csv": "gene,family\n" + "".join(f"g{j},{group}\n" for j, group in enumerate(GROUPS)) + "g99,7\n",
    "bare.txt": "".join(f"{group} g{j}\n" for j, group in enumerate(GROUPS)),
    "r.csv": '"","gene","family"\n'
    + "".join(f'"{j + 1}","g{j}",{group}\n' for j, group in enumerate(GROUPS)),
    "sets.gmt": "".join("\t".join([name, "", "g99", *(f"g{j}" for j in SETS[name])]) + "\n" for name in SETS),
    "sets.tsv": "".join(f"g{j}\t{name}\n" for name in SETS for j in SETS[name]),
    "edges.csv": "from,to\n" + "".join(f"g{u},g{v}\n" for u, v in [*EDGES, (0, 99)]),
    "weighted.txt": "".join(f"g{u} g{v} {v / 2}\n" for u, v in EDGES),
    "parents.csv": "g0,\ng1,NA\ng2,-1\n" + "".join(f"g{j},g{j - 3}\n" for j in range(3, 12)),
}


@pytest.mark.parametrize(
    ("options", "penalty"),
    [
        ("--penalty ridge", sh.Ridge()),
        ("--penalty elastic-net", sh.ElasticNet()),
        ("--q 0.5", sh.Lq(0.5)),
        ("--gamma 2", sh.MCP(2)),
        ("--penalty scad", sh.SCAD()),
        ("--penalty stepwise", sh.Stepwise()),
        ("--groups groups.csv", sh.GroupLasso(GROUPS)),
        ("--groups bare.txt --l1-ratio 0.5", sh.GroupLasso(GROUPS, l1_ratio=0.5)),
        ("--groups r.csv --lasso-share 0.3", sh.SparseGroupLasso(GROUPS, 0.3)),
        ("--groups groups.parquet", sh.GroupLasso(GROUPS)),
        ("--sets sets.gmt", sh.OverlapGroupLasso(SETS)),
        ("--sets sets.tsv --uncovered singleton", sh.OverlapGroupLasso(SETS, uncovered="singleton")),
        ("--sets sets.tsv --penalty cap", sh.CAP(SETS)),
        ("--edges edges.csv", sh.GraphLasso(EDGES)),
        ("--edges edges.csv --signed", sh.Network(EDGES, signed=True)),
        ("--edges weighted.txt", sh.Network(EDGES, weights=[v / 2 for _, v in EDGES])),
        ("--parents parents.csv", sh.TreeLasso([-1, -1, -1, *range(9)])),
    ],
)
def test_every_penalty(run, table, options, penalty):
    for name, content in FILES.items():
        Path(name).write_text(content)
    pl.DataFrame({"gene": NAMES, "family": GROUPS}).write_parquet("groups.parquet")
    assert_same(run(f"{FIT} --target y {options}"), tuned(table, table["y"], penalty=penalty), NAMES)
    assert type(sh.load("o/model.npz").penalty) is type(penalty)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--groups groups.csv", "4 from groups.csv; 12 of the 13 names"),
        ("--sets sets.gmt", "3 from sets.gmt; 11 of the 12 names"),
        ("--edges edges.csv", "10 of the 11 in edges.csv"),
    ],
)
def test_the_summary_and_the_report_say_how_much_of_a_file_matched(run, table, options, said):
    Path(name := options.split()[1]).write_text(FILES[name])
    assert said in run(f"fit data.csv --target y --folds 3 --out o {options}")
    assert said in json.loads(run(f"{FIT} --target y {options}"))["matched"]
    assert said in Path("o/report.html").read_text("utf-8")
