"""What `fit` knew beyond the model. It travels as one more entry of model.npz, for `predict`."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from shrinkpath.errors import InputError
from shrinkpath.results import Model

ENTRY = "command.json"


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of a model that was saved from Python."""

    targets: list[str] = field(default_factory=list)
    strata: str | None = None
    id: str | None = None
    transpose: bool = False
    missing: list[str] = field(default_factory=list)
    wrote_scores: bool = False

    def saved_with(self, model: Model) -> bytes:
        model.save(archive := BytesIO())
        with ZipFile(archive, "a") as entries:
            entries.writestr(ENTRY, json.dumps(asdict(self)))
        return archive.getvalue()

    @classmethod
    def of(cls, file: Path) -> "Recipe":
        try:
            with ZipFile(file) as entries:
                return cls(**json.loads(entries.read(ENTRY))) if ENTRY in entries.namelist() else cls()
        except (OSError, BadZipFile, zlib.error, ValueError, TypeError) as error:
            raise InputError(f"{file} is damaged, or is not a shrinkpath model file ({error}).") from error
