"""Penalties. They know nothing of X or y."""

from shrinkpath.penalties.base import Penalty
from shrinkpath.penalties.elastic_net import ElasticNet, Lasso, Ridge
from shrinkpath.penalties.stepwise import Stepwise

__all__ = ["PENALTIES", "ElasticNet", "Lasso", "Penalty", "Ridge", "Stepwise"]

PENALTIES: dict[str, type] = {kind.name: kind for kind in (Lasso, Ridge, ElasticNet, Stepwise)}
