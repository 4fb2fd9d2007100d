"""Formats that are neither tables nor text, told by their first bytes."""

import re

from shrinkpath.errors import InputError

TELLING = 512  # bytes at a file's start that are enough to tell
EXPORT = "Export its table as CSV or Parquet."
UNPACK = "Unpack it. Only gzip is read as it is."
ARRAY = "Load it in Python, and pass the matrix to shrinkpath.fit."
PLINK = "Convert it with plink2 --make-bed."
FORMATS = [
    (
        rb".{344}n[+i]1\x00|.{4}n[+i]2\x00",
        "a NIfTI image",
        "Load it with nibabel, and pass a matrix of voxels.",
    ),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB .mat file", EXPORT),
    (rb"\x89HDF\r\n", "an HDF5 file, such as .h5ad or .loom", ARRAY),
    (rb"[XB]\n\x00\x00\x00[\x02\x03]|RD[ABX][23]\n[ABX]\n", "an R data file, .rds or .RData", EXPORT),
    (rb"\x93NUMPY", "a NumPy .npy file", ARRAY),
    (rb"PK\x03\x04.{26}[^\x00]*\.npy", "a NumPy .npz file, as a saved model is", ARRAY),
    (rb"\x80[\x02-\x05]", "a Python pickle", EXPORT),
    (rb"ARROW1\x00|FEA1\x00|\xff{4}..\x00\x00", "a Feather or Arrow file", EXPORT),
    (rb"\$FL[23]", "an SPSS file", EXPORT),
    (rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01", "a Stata file", EXPORT),
    (rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "a SAS file", EXPORT),
    (rb"SQLite format 3\x00", "an SQLite database", EXPORT),
    (rb"l\x1b[\x00\x01]", "a PLINK .bed file", "Read it as genotypes, beside its .bim and .fam."),
    (rb"l\x1b[\x02-\x21]", "a PLINK 2 .pgen file", PLINK),
    (rb"..\x00\x00.{12}bgen", "a BGEN file", PLINK),
    (rb"##fileformat=VCF", "a VCF file", PLINK),
    (rb"BCF\x02", "a BCF file", PLINK),
    (rb"%%MatrixMarket", "a MatrixMarket file", ARRAY),
    (rb"BZh\d1AY&SY", "compressed with bzip2", UNPACK),
    (rb"\xfd7zXZ\x00", "compressed with xz", UNPACK),
    (rb"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    (rb".{257}ustar(?:\x00|  \x00)", "a tar archive", UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", UNPACK),
    (
        rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis",
        "an OpenDocument file, such as .ods",
        "Save it as .xlsx.",
    ),
    (rb"\xd0\xcf\x11\xe0", "an old or encrypted workbook", "Save it as .xlsx, without a password."),
    (rb"%PDF-", "a PDF document", "Give the file that its table was made from."),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|.{128}DICM\x02\x00",
        "an image",
        "Give a table of numbers.",
    ),
]
MAGIC = re.compile(b"|".join(b"(%s)" % magic for magic, _, _ in FORMATS), re.DOTALL)


def refuse_foreign(start: bytes, file: object) -> None:
    if found := MAGIC.match(start):
        _, what, remedy = FORMATS[(found.lastindex or 0) - 1]
        raise InputError(f"{file} is {what}, and cannot be read as a table or as text. {remedy}")
