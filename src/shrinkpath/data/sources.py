"""Which kind of data a `Dataset` was given."""

from typing import Any

from shrinkpath.data.genetics.plink_paths import refuse_other_format
from shrinkpath.data.genetics.source import GenotypeSource, is_genotypes
from shrinkpath.data.options import Options, as_list, is_path
from shrinkpath.data.source import DataSource
from shrinkpath.data.tables.source import SparseFrameSource, TableSource, is_sparse_frame

GENETIC_OPTIONS = ("remove", "extract", "exclude", "min_maf", "min_call_rate")


def open_source(source: Any, options: Options) -> DataSource:
    if is_genotypes(source):
        return GenotypeSource(source, options)
    for file in filter(is_path, as_list(source)):
        refuse_other_format(str(file))
    options.refuse(GENETIC_OPTIONS, "for a .bed, and the data is a table")
    if is_sparse_frame(source):
        return SparseFrameSource(source, options)
    return TableSource(source, options)
