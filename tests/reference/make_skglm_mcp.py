"""Writes skglm_mcp.json: `uv run --with skglm==0.5 python tests/reference/make_skglm_mcp.py`."""

import json
from pathlib import Path

import numpy as np
from skglm import MCPRegression

import shrinkpath as sh

# With this many rows the objective is convex, so every solver must find the same minimum.
simulate = {"n": 400, "p": 20, "causal": 5, "seed": 4}
lambdas = np.geomspace(1, 0.005, 12).tolist()
X, y, _ = sh.simulate(**simulate)
coef = [MCPRegression(alpha=lam, gamma=3, tol=1e-12).fit(X, y).coef_.round(10).tolist() for lam in lambdas]
reference = {"simulate": simulate, "lambdas": lambdas, "coef": coef}
Path(__file__).with_name("skglm_mcp.json").write_text(json.dumps(reference) + "\n")
