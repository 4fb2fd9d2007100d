"""`shrinkpath predict`"""

import sys
from pathlib import Path

import polars as pl

from shrinkpath.cli.output import refuse_overwriting, write_all
from shrinkpath.errors import InputError
from shrinkpath.files import tables
from shrinkpath.results import Model, load


def run(model_file: Path, data: Path, sample_id: str | None, out: Path | None) -> None:
    refuse_overwriting([out] if out else [], [model_file, data])
    model = load(model_file)
    if not isinstance(model, Model):
        raise InputError(f"{model_file} holds a whole path. Save one model from it, such as cv.model().")
    frame = tables.read_csv(data, text=[sample_id] if sample_id else [])
    tables.require_columns(frame, model.feature_names, "The model")
    X, offset = tables.features(frame, model.feature_names), None
    if model.offset_name is not None:
        tables.require_columns(frame, [model.offset_name], "The model's offset")
        offset = tables.numeric(frame[model.offset_name])

    result = pl.DataFrame({"prediction": model.predict(X, offset=offset)})
    if model.classes is not None:
        result = result.with_columns(pl.Series("class", model.predict(X, "class", offset)))
    if sample_id:
        tables.require_columns(frame, [sample_id], "--id")
        result.insert_column(0, frame[sample_id].alias("id" if sample_id in result.columns else sample_id))
    text = tables.csv_text(result)
    if out is None:
        sys.stdout.write(text)
    else:
        write_all(out.parent, {out.name: text.encode()})
