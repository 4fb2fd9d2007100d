"""Problems that the soak once failed on, one of each kind, named by what they hold."""

import pytest
import soak
from soaking.draws import Draw

FOUND = {
    "multinomial, ElasticNet": (1, 1423),  # a dependent intercept kept a stale factor from being renewed
    "multinomial, Lq": (0, 2164),  # just above q = 1, the first move from 0 is tiny
    "tweedie(power=1.05), OverlapGroupLasso": (0, 221),  # the power method began orthogonal to copies
    "gamma, SCAD": (1, 1366),  # sweeps in single precision ran away along a flat direction
    "gamma, Lq": (0, 1559),  # without an intercept, the loss starts steeper than near any good fit
    "huber(delta=0.05), Lq": (0, 1248),  # sweeps stall, and tangents take over
    "cox(ties=breslow), MCP": (0, 2287),  # the same, near saturation
    "cox(ties=breslow), Network": (0, 819),  # rounding chose the sign of a column with no gradient
    "huber(delta=0.05), TreeLasso": (2, 1145),  # Newton steps crawled where the loss is linear
    "tweedie(power=1.05), GroupLasso": (2, 1505),  # a group's scales differ by 1e5
    "huber(delta=1.345), GraphLasso": (3, 1795),  # sweeps stood still before Newton steps had a turn
    "cox(ties=breslow), MultiTask": (4, 2170),  # an optimal fit had a witness of rounding errors
}


@pytest.mark.parametrize("kind", FOUND)
def test_it_is_certified(kind):
    assert str(Draw(*FOUND[kind])).startswith(kind), "the soak's draws have changed"
    outcome, details, _ = soak.attempt(*FOUND[kind], spoil=0)
    assert outcome == "certified", details
