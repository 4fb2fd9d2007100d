"""Penalties. They know nothing of X or y."""

from shrinkpath.penalties.base import Penalty
from shrinkpath.penalties.elastic_net import ElasticNet, Lasso, Ridge

__all__ = ["PENALTIES", "ElasticNet", "Lasso", "Penalty", "Ridge"]

PENALTIES: dict[str, type[Penalty]] = {kind.name: kind for kind in (Lasso, Ridge, ElasticNet)}
