"""Cox's partial likelihood and its derivatives, in work linear in the rows.

A row is at risk over a range of the event times, a node in a network of `Additions`. Risks flow down
it to the event times, and hazards flow back up. Each node counts in units of the largest risk that reaches
it, so nothing overflows however far apart the linear predictors lie.
"""

import numpy as np

from shrinkpath.arrays import Array, Floats
from shrinkpath.families.elementary import exp_negative, log1p
from shrinkpath.families.spans import Additions
from shrinkpath.families.survival import EVENT, START, STRATUM, TIME
from shrinkpath.jit import helper, pointer_kernel

# The lines of the table. The first six hold integers.
COUNTS = 0  # of events, event times and nodes
NODE = 1  # by row
ROW, MOMENT = 2, 3  # by event: its row, and the node of its time
LEFT, RIGHT = 4, 5  # by node
CONSTANT = 6
LOG_WEIGHT, OBSERVED, RISK, EXPECTED, SCRATCH = range(7, 12)  # by row
WEIGHT, MEAN_WEIGHT, GONE, OWN_RISK, INVERSE, FLOW = range(12, 18)  # by event
LEVEL, LEFT_UNIT, RIGHT_UNIT, TOTAL, TIED = range(18, 23)  # by node

# Where a column moves no risk set, as when it is constant within strata, the Hessian is singular.
RIDGE, FLATTEST = 1e-13, 1e-100


def moments(y: Floats, column: int = TIME) -> Array:
    """Complex numbers, which sort by stratum and then by time."""
    return y[:, STRATUM] + 1j * y[:, column]


def tabulate(y: Floats, shares: Floats, efron: bool) -> Floats:
    """In Efron's rule, the k-th of d tied events finds a share k / d of their risk `GONE`."""
    ends, rows = moments(y), np.flatnonzero(y[:, EVENT])
    rows = rows[np.argsort(ends[rows], kind="stable")]
    times, firsts, moment, ties = np.unique(ends[rows], True, True, True)
    network = Additions(len(times), *(times.searchsorted(at, "right") for at in (moments(y, START), ends)))
    weight, log_weight = shares[rows], np.log(shares / shares.max())
    tied, gone = (
        np.bincount(moment, weight)[moment],
        efron * (np.arange(len(rows)) - firsts[moment]) / ties[moment],
    )
    mean_weight = tied / ties[moment]
    saturated = mean_weight * np.log((1 - gone) * tied / shares.max()) - weight * log_weight[rows]

    table = np.zeros((TIED + 1, max(len(y), network.size, 3)))
    lines: list[Array] = [
        np.array([len(rows), len(times), network.size]),
        *(network.sums, rows, moment + 1, network.left, network.right),
    ]
    for line, values in zip(table.view(np.int64), lines, strict=False):
        line[: len(values)] = values
    table[CONSTANT, 0] = saturated.sum()
    table[[LOG_WEIGHT, OBSERVED], : len(y)] = log_weight, shares * y[:, EVENT]
    table[[WEIGHT, MEAN_WEIGHT, GONE], : len(rows)] = weight, mean_weight, gone
    return table


@pointer_kernel
def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
    total = weigh_risks(table, eta) - table[CONSTANT, 0]
    flow, inverse, mean_weight, expected = table[FLOW], table[INVERSE], table[MEAN_WEIGHT], table[EXPECTED]
    for i in range(len(eta)):
        residual[i] = 1.0
    flow_down(table, residual)
    events, observed = counts(table)[0], table[OBSERVED]
    for e in range(events):
        risk, weight = flow[e], mean_weight[e]
        total += weight * log1p(risk - 1)
        inverse[e], flow[e] = 1 / risk, weight / risk
    flow_up(table, expected[: len(eta)], False)
    for e in range(events):
        flow[e] *= inverse[e]
    flow_up(table, curvature, True)
    for i in range(len(eta)):
        mean = expected[i]
        residual[i] = observed[i] - mean
        curvature[i] = max(mean - curvature[i], 0.0) + RIDGE * mean + FLATTEST
    return total


@pointer_kernel
def hessian(table: Floats, vector: Floats) -> None:
    flow, inverse, mean_weight = table[FLOW], table[INVERSE], table[MEAN_WEIGHT]
    expected, shared = table[EXPECTED], table[SCRATCH, : len(vector)]
    flow_down(table, vector)
    for e in range(counts(table)[0]):
        flow[e] *= mean_weight[e] * inverse[e] ** 2
    flow_up(table, shared, False)
    for i in range(len(vector)):
        vector[i] = vector[i] * (expected[i] * (1 + RIDGE) + FLATTEST) - shared[i]


def log_hazards(table: Floats, eta: Floats) -> Floats:
    """The log of the baseline hazard's jump at each event time, for shares whose largest is 1."""
    loss(table, eta, *np.empty((2, len(eta))))
    events, times, _ = counts(table)
    jumps = np.bincount(table[MOMENT, :events].view(np.int64), (table[MEAN_WEIGHT] * table[INVERSE])[:events])
    return np.log(jumps[1:]) - table[LEVEL, 1 : times + 1]


@helper
def counts(table: Floats) -> tuple[int, int, int]:
    line = table[COUNTS].view(np.int64)
    return line[0], line[1], line[2]


@helper
def links(table: Floats) -> tuple[Array, Array, Array, Array, Array]:
    index = table.view(np.uint64)  # unsigned indices need no test for wrapping around
    return index[NODE], index[ROW], index[MOMENT], index[LEFT], index[RIGHT]


@helper
def weigh_risks(table: Floats, eta: Floats) -> float:
    """Sets each node's unit and all risks. Returns how far the events' log risks lie below their units."""
    (events, times, nodes), (node, row, moment, left, right) = counts(table), links(table)
    level, risk, own, log_weight = table[LEVEL], table[RISK], table[OWN_RISK], table[LOG_WEIGHT]
    left_unit, right_unit, weight = table[LEFT_UNIT], table[RIGHT_UNIT], table[WEIGHT]
    for v in range(nodes):
        level[v] = -1e300
    for i in range(len(eta)):
        risk[i] = score = eta[i] + log_weight[i]
        level[node[i]] = max(level[node[i]], score)
    for v in range(nodes - 1, times, -1):
        top = level[v]
        level[left[v]], level[right[v]] = max(level[left[v]], top), max(level[right[v]], top)
    for v in range(times + 1, nodes):
        left_unit[v], right_unit[v] = level[left[v]] - level[v], level[right[v]] - level[v]
    total = 0.0
    for e in range(events):
        own[e] = level[moment[e]] - risk[row[e]]
    for e in range(events):
        total += weight[e] * own[e]
    for i in range(len(eta)):
        risk[i] = level[node[i]] - risk[i]
    for drops in (
        risk[: len(eta)],
        own[:events],
        left_unit[times + 1 : nodes],
        right_unit[times + 1 : nodes],
    ):
        for k in range(len(drops)):
            drops[k] = exp_negative(drops[k])
    return total


@helper
def flow_down(table: Floats, values: Floats) -> None:
    """Sets each event's `FLOW` to the sum of risk * value over its risk set."""
    (events, times, nodes), (node, row, moment, left, right) = counts(table), links(table)
    total, tied, flow, gone = table[TOTAL], table[TIED], table[FLOW], table[GONE]
    risk, own, left_unit, right_unit = table[RISK], table[OWN_RISK], table[LEFT_UNIT], table[RIGHT_UNIT]
    for v in range(nodes):
        total[v] = tied[v] = 0.0
    for i in range(len(values)):
        total[node[i]] += risk[i] * values[i]
    for v in range(nodes - 1, times, -1):
        amount = total[v]
        total[left[v]] += left_unit[v] * amount
        total[right[v]] += right_unit[v] * amount
    for e in range(events):
        tied[moment[e]] += own[e] * values[row[e]]
    for e in range(events):
        flow[e] = total[moment[e]] - gone[e] * tied[moment[e]]


@helper
def flow_up(table: Floats, out: Floats, squared: bool) -> None:
    """The transpose: sums FLOW * risk, or FLOW * risk^2, over the events that each row is at risk for."""
    (events, times, nodes), (node, row, moment, left, right) = counts(table), links(table)
    total, tied, flow, gone = table[TOTAL], table[TIED], table[FLOW], table[GONE]
    risk, own, left_unit, right_unit = table[RISK], table[OWN_RISK], table[LEFT_UNIT], table[RIGHT_UNIT]
    for v in range(times + 1):
        total[v] = tied[v] = 0.0
    for e in range(events):
        total[moment[e]] += flow[e]
        tied[moment[e]] += flow[e] * (1 - raised(1 - gone[e], squared))
    for v in range(times + 1, nodes):
        total[v] = (
            raised(left_unit[v], squared) * total[left[v]] + raised(right_unit[v], squared) * total[right[v]]
        )
    for i in range(len(out)):
        out[i] = raised(risk[i], squared) * total[node[i]]
    for e in range(events):
        out[row[e]] -= raised(own[e], squared) * tied[moment[e]]


@helper
def raised(value: float, squared: bool) -> float:
    return value * value if squared else value
