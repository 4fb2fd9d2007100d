"""One .bed file, checked against the lengths of its .fam and .bim."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shrinkpath.arrays import Array, Ints
from shrinkpath.errors import InputError

MAGIC = b"\x6c\x1b\x01"


class Bed(NamedTuple):
    file: Path
    samples: int
    variants: int

    def check(self) -> None:
        try:
            with self.file.open("rb") as stream:
                start, size = stream.read(len(MAGIC)), stream.seek(0, 2)
        except OSError as error:
            raise InputError(f"Cannot read {self.file}: {error.strerror}.") from error
        if start[:2] == MAGIC[:2] and start[2:] > MAGIC[2:]:
            raise InputError(f"{self.file} is a PLINK 2 .pgen file. Convert it with plink2 --make-bed.")
        if start != MAGIC:
            kind = "is stored by sample" if start == MAGIC[:2] + b"\0" else "is not a PLINK 1 .bed file"
            raise InputError(f"{self.file} {kind}. Write it again with plink --make-bed.")
        if size != (needed := len(MAGIC) + self.variants * -(-self.samples // 4)):
            raise InputError(
                f"{self.file} has {size:,} bytes, and the {self.samples:,} samples of its .fam with the "
                f"{self.variants:,} variants of its .bim need {needed:,}. It is cut short, or the three "
                "files do not belong together. Copy them again."
            )

    def mapped(self) -> Array:
        """A row of bytes for each variant."""
        self.check()
        return np.asarray(np.memmap(self.file, np.uint8, "r", len(MAGIC))).reshape(self.variants, -1)

    def read(self, samples: Ints, variants: Ints, dtype: Any) -> Array:
        from bed_reader import open_bed

        self.check()
        with open_bed(self.file, iid_count=self.samples, sid_count=self.variants) as bed:
            return bed.read((samples, variants), dtype)
