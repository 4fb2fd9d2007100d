"""Which row of a label table is which sample: tables are joined on the columns whose values agree."""

from shrinkpath.data.joining.join import join_all
from shrinkpath.data.joining.joined import Joined

__all__ = ["Joined", "join_all"]
