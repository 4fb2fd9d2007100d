"""What a result remembers of the variants that it was fitted on."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from shrinkpath.arrays import Ints
from shrinkpath.designs.base import Matrix
from shrinkpath.designs.joined import JoinedMatrix
from shrinkpath.designs.packed import PackedMatrix

if TYPE_CHECKING:
    import polars

FIELDS = {"chromosome": str, "id": str, "position": int, "allele1": str, "allele2": str}
MOST_MARKERS = 200


class VariantWarning(UserWarning):
    """Some of a model's variants were not found in a cohort, or their strand could not be told."""


@dataclass(frozen=True, eq=False)
class Panel:
    """The first `count` columns of X are variants. `variants` describes those in `columns`, which rise.

    `markers` are evenly spaced variants, selected or not. Their alleles tell another cohort's strand even if
    the selected variants are few, or all A/T and C/G.
    """

    count: int
    columns: Ints
    variants: "polars.DataFrame"
    markers: "polars.DataFrame"

    @classmethod
    def of(cls, matrix: Matrix) -> "Panel | None":
        packed = matrix.left if isinstance(matrix, JoinedMatrix) else matrix
        if not isinstance(packed, PackedMatrix) or packed.bim is None:
            return None
        count, variants = len(packed.bim), packed.bim.select(*FIELDS)
        places = np.linspace(0, count - 1, min(count, MOST_MARKERS)).round().astype(np.int64)
        return cls(count, np.arange(count), variants, variants[places])

    def only(self, support: Ints) -> "Panel":
        columns = support[support < self.count]
        return Panel(self.count, columns, self.variants[self.columns.searchsorted(columns)], self.markers)

    def plain(self) -> dict[str, Any]:
        markers = self.markers.to_dict(as_series=False)
        return {"count": self.count, **self.variants.to_dict(as_series=False), "markers": markers}

    @classmethod
    def restored(cls, plain: dict[str, Any], support: Ints) -> "Panel":
        import polars

        columns = support[support < plain["count"]]
        if any(len(plain[name]) != len(columns) for name in FIELDS):
            raise ValueError("its variants are not those of its coefficients")
        markers = plain.get("markers", {name: [] for name in FIELDS})
        if len({len(markers[name]) for name in FIELDS}) > 1:
            raise ValueError("its markers' fields differ in length")
        tables = (polars.DataFrame({name: own[name] for name in FIELDS}, FIELDS) for own in (plain, markers))
        return cls(plain["count"], columns, *tables)
