"""Kinds of file that say more about their table than its header does."""

from shrinkpath.data.content import File
from shrinkpath.data.tables.dialects.base import Dialect
from shrinkpath.data.tables.dialects.cbioportal import Cbioportal
from shrinkpath.data.tables.dialects.gct import Gct
from shrinkpath.data.tables.dialects.geo import SeriesMatrix
from shrinkpath.data.tables.dialects.qiime import Qiime
from shrinkpath.data.tables.rows import Row


def dialect_of(rows: list[Row], file: File, header: int | None) -> Dialect:
    kinds = Gct, SeriesMatrix, Qiime, Cbioportal
    return next((kind for kind in kinds if rows and kind.fits(rows)), Dialect)(rows, file, header)
