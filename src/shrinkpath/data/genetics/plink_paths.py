"""Which PLINK 1 fileset a path names, and how to convert the other formats of genotypes into one."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from shrinkpath.errors import InputError

Prefix = str | os.PathLike[str]

# For each ending: the format's name, and the arguments with which plink2 reads it.
OTHER_FORMATS = {
    **dict.fromkeys((".pgen", ".pvar", ".pvar.zst", ".psam"), ("PLINK 2", "--pfile {prefix}")),
    **dict.fromkeys((".vcf", ".vcf.gz", ".vcf.bgz"), ("VCF", "--vcf {file}")),
    ".bcf": ("BCF", "--bcf {file}"),
    ".bgen": ("BGEN", "--bgen {file} ref-first"),
    **dict.fromkeys((".ped", ".map"), ("PLINK text", "--pedmap {prefix}")),
    **dict.fromkeys((".tped", ".tfam"), ("transposed PLINK text", "--tfile {prefix}")),
}


def plink_prefix(path: Prefix) -> str | None:
    """The prefix of the PLINK 1 fileset that a path names, by its .bed or as that prefix. Otherwise None."""
    text = str(Path(path).expanduser())
    if text.endswith(".bed"):
        return text.removesuffix(".bed")
    return text if Path(f"{text}.bed").is_file() and not Path(text).is_file() else None


def prefixes_of(given: Any) -> list[str]:
    """For one path or several, each with the ending of one of its three files or with none."""
    paths = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError(f"read_plink needs the path of a .bed file, or a list of them, not {given!r}.")
    texts = [str(Path(path).expanduser()) for path in paths]
    prefixes = [text[:-4] if text.endswith((".bed", ".bim", ".fam")) else text for text in texts]
    if len(set(prefixes)) < len(prefixes):
        raise InputError(f"read_plink was given {max(prefixes, key=prefixes.count)} twice. List it once.")
    for prefix in prefixes:
        if not Path(f"{prefix}.bed").exists():
            refuse_other_format(prefix)
    return prefixes


def refuse_other_format(path: str) -> None:
    """Raises if the path names genotypes in another format, by a file or by its prefix."""
    for ending, (name, arguments) in OTHER_FORMATS.items():
        file = path if path.lower().endswith(ending) else path + ending
        if Path(file).is_file():
            prefix = shlex.quote(file[: -len(ending)])
            reading = arguments.format(file=shlex.quote(file), prefix=prefix)
            if name == "PLINK 2" and Path(f"{file[: -len(ending)]}.pvar.zst").is_file():
                reading += " vzs"
            raise InputError(
                f"{file} is a {name} file, and genotypes are read from PLINK 1's .bed, .bim and .fam. "
                f"Convert it with: plink2 {reading} --max-alleles 2 --make-bed --out {prefix}"
            )
