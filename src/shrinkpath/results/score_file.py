"""A model's variants as PLINK's --score reads them."""

import re
import warnings
from typing import Any

import numpy as np

from shrinkpath.checks import listing
from shrinkpath.results.convergence import outside_level
from shrinkpath.results.panel import VariantWarning
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Solution


def score_text(setting: Setting, solution: Solution, outputs: list[Any] | None) -> str:
    """The ID, the counted allele, a coefficient for each output, the other allele and A1's frequency."""
    panel = setting.require_panel("write_scores")
    count, variants = len(panel.columns), panel.variants
    names = [setting.feature_names[j] for j in panel.columns]
    if renamed := [name for name, own in zip(names, variants["id"], strict=True) if name != own]:
        warnings.warn(
            f"PLINK matches by ID, and {len(renamed):,} of the model's variants have none of their own. They "
            f"are written as {listing(renamed, 3)}. PLINK skips them unless its .bim has these IDs.",
            VariantWarning,
            stacklevel=outside_level(),
        )
    betas = ["BETA"] if outputs is None else [re.sub(r"\s", "_", f"BETA_{output}") for output in outputs]
    values = np.atleast_3d(solution.values)[0, :count].T.tolist()
    frequency = (solution.fill[:count] / 2).tolist()
    rows = zip(names, variants["allele1"], *values, variants["allele2"], frequency, strict=True)
    return "".join("\t".join(map(str, row)) + "\n" for row in [("ID", "A1", *betas, "A2", "A1_FREQ"), *rows])
