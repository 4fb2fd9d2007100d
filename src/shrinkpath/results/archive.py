"""The model file: a `.npz` of plain arrays and one JSON header. docs/results.md lists its entries."""

import json
import os
import zipfile
import zlib
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from shrinkpath.atomic import replacing
from shrinkpath.errors import InputError
from shrinkpath.families import KINDS, Classes
from shrinkpath.inputs.recipe import Recipe
from shrinkpath.penalties import PENALTIES
from shrinkpath.results.baseline import Baseline
from shrinkpath.results.grouping import Grouping
from shrinkpath.results.panel import Panel
from shrinkpath.results.setting import GUARANTEES, Setting, guarantee_of
from shrinkpath.solver.solution import BY_LAMBDA, LatentSolution, Solution

Destination = str | os.PathLike[str] | BinaryIO
VERSION = 2
PLAIN = (
    "n_samples",
    "n_features",
    "has_offset",
    "offset_name",
    "standardize",
    "intercept",
    "tol",
    "guarantee",
    "impute",
    "adaptive",
    "blend",
)


class Content(NamedTuple):
    kind: str
    setting: Setting
    solution: Solution
    baseline: Baseline | None = None
    stop_reason: str | None = None
    steps: list[tuple[int, int]] | None = None


def opened(file: Destination) -> AbstractContextManager[BinaryIO]:
    return replacing(file) if isinstance(file, str | os.PathLike) else nullcontext(file)


def write(file: Destination, content: Content) -> None:
    setting, penalty = content.setting, content.setting.penalty
    header = {name: getattr(setting, name) for name in PLAIN} | {
        "kind": content.kind,
        "family": setting.family.name,
        "family_options": _options(setting.family),
        "penalty": penalty.name,
        "penalty_options": _options(penalty),
        "names": setting.names,
        "levels": setting.levels,
        "shares": setting.shares,
        "positive": setting.classes.positive if setting.classes else None,
        "groups": list(setting.grouping.names) if setting.grouping else None,
        "notes": setting.notes,
        "mean_offset": setting.mean_offset,
        "responses": setting.responses,
        "recipe": asdict(setting.recipe),
        "variants": setting.panel and setting.panel.only(content.solution.support).plain(),
        "stop_reason": content.stop_reason,
        "steps": content.steps,
    }
    entries: dict[str, Any] = vars(content.solution) | (
        {"classes": setting.classes.labels} if setting.classes else {}
    )
    entries |= vars(content.baseline) if content.baseline else {}
    entries |= {"memberships": setting.grouping.memberships} if setting.grouping else {}
    text = json.dumps(header, default=np.ndarray.tolist).encode()
    with opened(file) as stream:
        np.savez_compressed(stream, format_version=VERSION, header=text, **entries)


def _options(owner: Any) -> dict[str, Any]:
    """A dict goes as pairs, since JSON would turn its keys into text."""
    options = {field.name: getattr(owner, field.name) for field in fields(owner) if field.init}
    return {
        name: {"pairs": list(value.items())} if isinstance(value, dict) else value
        for name, value in options.items()
    }


def _restored(kind: Any, options: dict[str, Any]) -> Any:
    return kind(
        **{
            name: dict(value["pairs"]) if isinstance(value, dict) else value
            for name, value in options.items()
        }
    )


def read(file: str | os.PathLike[str]) -> Content:
    try:
        with Path(file).open("rb") as stream, np.lib.npyio.NpzFile(stream) as entries:
            version = int(entries["format_version"])
            if version in (1, VERSION):
                header = json.loads(entries["header"].item())
                return (
                    _decode(*_from_version_1(header, entries)) if version == 1 else _decode(header, entries)
                )
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except (
        OSError,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as e:
        raise InputError(f"{file} is damaged, or is not a shrinkpath model file ({e}).") from e
    raise InputError(
        f"{file} has format version {version}, and this release reads versions 1 to {VERSION}. "
        "If the file is newer, upgrade shrinkpath."
    )


def _from_version_1(header: dict[str, Any], entries: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """It has no training means, and the command wrote its recipe as an entry of its own.

    From Python, an offset's name may be that of the column whose log it is, and so must not be read.
    """
    recipe = dict(json.loads(entries["command.json"])) if "command.json" in entries else {}
    recipe.pop("wrote_scores", None)
    recipe |= {"offset": header["offset_name"]} if recipe else {}
    added = {
        "guarantee": guarantee_of(_restored(PENALTIES[header["penalty"]], header["penalty_options"])),
        "has_offset": header["offset_name"] is not None,
        "offset_name": recipe.get("offset"),
        "mean_offset": [0.0],
        "responses": None,
        "recipe": recipe,
    }
    return header | added, {**entries, "centre": np.full(entries["scale"].shape, np.nan)}


def _decode(header: dict[str, Any], entries: Any) -> Content:
    recipe: dict[str, Any] = {
        name: tuple(own) if isinstance(own, list) else own for name, own in dict(header["recipe"]).items()
    }
    groups = [tuple(name) if isinstance(name, list) else name for name in header["groups"] or ()]
    setting = Setting(
        family=_restored(KINDS[header["family"]], header["family_options"]),
        classes=Classes(entries["classes"], header["positive"]) if "classes" in entries else None,
        penalty=_restored(PENALTIES[header["penalty"]], header["penalty_options"]),
        names=None if header["names"] is None else tuple(header["names"]),
        grouping=None if header["groups"] is None else Grouping(groups, entries["memberships"]),
        levels={name: tuple(levels) for name, levels in dict(header["levels"]).items()},
        shares={name: np.array(shares, np.float64) for name, shares in dict(header["shares"]).items()},
        notes=tuple(header["notes"]),
        mean_offset=tuple(map(float, header["mean_offset"])),
        responses=None if header["responses"] is None else tuple(header["responses"]),
        recipe=Recipe(**recipe),
        panel=header["variants"] and Panel.restored(header["variants"], entries["support"]),
        **{name: header[name] for name in PLAIN},
    )
    form = LatentSolution if "latent_support" in entries else Solution
    solution = form(**_arrays(form, entries))
    baseline = Baseline(**_arrays(Baseline, entries)) if "log_hazard" in entries else None
    steps = header["steps"] and [(int(column), int(sign)) for column, sign in header["steps"]]
    if not _consistent(header["kind"], setting, solution) or (
        baseline and not baseline.is_sound(len(solution))
    ):
        raise ValueError("its entries do not fit together")
    return Content(header["kind"], setting, solution, baseline, header["stop_reason"], steps)


def _arrays(kind: Any, entries: Any) -> dict[str, Any]:
    return {field.name: entries[field.name] for field in fields(kind)}


def _consistent(kind: str, setting: Setting, solution: Solution) -> bool:
    """Kernels do not check bounds, so whatever indexes X is checked here."""
    (count, used, *outputs), support, classes = solution.values.shape, solution.support, setting.classes
    coupled, spans = setting.family.couples_outputs, setting.naming.spans
    tasks = solution.scale.shape[1:] or (1,)
    return bool(
        ((kind == "path" and count > 0) or (kind == "model" and count == 1))
        and all(getattr(solution, name).shape == (count,) for name in BY_LAMBDA if name != "intercept")
        and solution.intercept.shape == (count, *outputs)
        and all(array.dtype.kind in "fi" for array in vars(solution).values())
        and support.shape == (used,)
        and solution.scale.shape in ((used,), (used, *outputs))
        and solution.fill.shape == solution.centre.shape == solution.scale.shape
        and solution.terms()[1].shape == (count, *solution.terms()[0].shape, *outputs)
        and (setting.grouping is None or setting.grouping.is_sound())
        and support.dtype == np.int64
        and (np.diff(support, prepend=-1, append=setting.n_features) > 0).all()
        and ((support >= 0) & (support < setting.n_features)).all()
        and (setting.names is None or len(setting.names) == setting.n_features)
        and all(len(span) and (np.diff(span) == 1).all() for span in spans.values())
        and all(shares.shape == (len(spans[name]), *tasks) for name, shares in setting.shares.items())
        and (setting.impute is None or (setting.impute == "mean" and np.isfinite(solution.fill).all()))
        and 0 <= setting.blend <= 1
        and isinstance(setting.adaptive, bool)
        and isinstance(setting.has_offset, bool)
        and (len(setting.mean_offset),) in ((1,), tasks)
        and (setting.responses is None or [len(setting.responses)] == outputs)
        and setting.guarantee in GUARANTEES
        and (setting.panel is None or setting.names is not None)
        and (classes is None or classes.labels.shape == (tuple(outputs) if coupled else (2,)))
        and (classes is None or classes.positive in ((None,) if coupled else (0, 1)))
    )
