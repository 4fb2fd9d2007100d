"""PLINK files whose .bim lines a test spells out, packed here bit by bit, and PLINK itself."""

import shutil
import subprocess

import numpy as np
import pytest

import shrinkpath as sh


def write(prefix, copies, bim, fam=None):
    """`bim` has "ID allele1 allele2", with "chromosome position" after it unless those are 1 and 1, 2, ..."""
    n = len(copies)
    codes = np.select([copies == 2, copies == 1, copies == 0], [0, 2, 3], 1).T
    padded = np.pad(codes, [(0, 0), (0, -n % 4)]).reshape(len(codes), -1, 4)
    packed = (padded @ [1, 4, 16, 64]).astype(np.uint8)
    prefix.with_suffix(".bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    fields = ([*line.split(), 1, j + 1][:5] for j, line in enumerate(bim))
    lines = (f"{chromosome}\t{name}\t0\t{at}\t{a}\t{b}\n" for name, a, b, chromosome, at in fields)
    prefix.with_suffix(".bim").write_text("".join(lines))
    samples = fam or [f"f{i} i{i} 0 0 0 -9" for i in range(n)]
    prefix.with_suffix(".fam").write_text("".join(f"{line}\n" for line in samples))
    return sh.read_plink(prefix)


def calls(n, p, seed=0):
    """Copies of the first allele, which is the rarer, with a tenth missing."""
    rng = np.random.default_rng(seed)
    return np.where(rng.random((n, p)) < 0.1, np.nan, rng.binomial(2, rng.uniform(0.2, 0.35, p), (n, p)))


def filled(copies, training=None):
    return np.where(np.isnan(copies), np.nanmean(copies if training is None else training, axis=0), copies)


def run_plink(program, folder, *arguments):
    if not shutil.which(program):
        pytest.skip(f"the program {program} is not installed")
    command = [program, *arguments, "--threads", "1", "--memory", "1000"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
