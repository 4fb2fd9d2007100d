import runpy

import numpy as np
import pytest

from shrinkpath import machine_code
from shrinkpath.jit import kernel


def first(values):
    return values[0]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(machine_code, "FOLDER", tmp_path / "code")
    return machine_code.FOLDER


def loaded(values):
    """Whether a new process would find the machine code."""
    compiled = kernel(first)
    assert compiled(values) == values[0]
    return bool(compiled.stats.cache_hits)


def test_each_signature_has_a_file_of_its_own(folder):
    arrays = np.array([1.5]), np.array([7]), np.array([2.5, 0, 0])[::2]
    assert [loaded(values) for values in arrays * 2] == [False] * 3 + [True] * 3
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize("kept", [0, 100])
def test_a_file_that_is_cut_short_is_made_again(folder, kept):
    assert not loaded(np.ones(1))
    [file] = folder.iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert [loaded(np.ones(1)), loaded(np.ones(1))] == [False, True]


def test_an_edit_to_a_kernel_outside_the_package_counts(folder, tmp_path):
    for factor in (2, 3):
        (file := tmp_path / "own.py").write_text(f"def scaled(x): return {factor} * x")
        assert kernel(runpy.run_path(file)["scaled"])(5) == 5 * factor


def test_kernels_run_where_nothing_can_be_written(folder):
    folder.write_text("a file in the folder's place")
    assert [loaded(np.ones(1)), loaded(np.ones(1))] == [False, False]
