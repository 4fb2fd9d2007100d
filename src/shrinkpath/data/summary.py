"""What a `Dataset` tells of its tables, samples, features and target."""

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.features import Columns
from shrinkpath.data.identifiers import text_columns
from shrinkpath.data.joining import Joined
from shrinkpath.data.rows import PARTS, TEST
from shrinkpath.data.study import Study
from shrinkpath.data.target import Target
from shrinkpath.errors import option
from shrinkpath.families import Survival
from shrinkpath.families.classes import modelled_class


def facts(
    study: Study,
    columns: Columns,
    chosen: dict[str, str],
    together: str,
    split: pl.Series,
    target: Target | None,
) -> dict[str, str]:
    """`chosen` is what the source says of its own features, and `together` which rows share a fold."""
    found = {
        **_of_tables(study),
        "Samples": str(study.samples),
        "Split": _of_split(split) if "split" in study.roles.single else "",
        "Kept together": together,
        **chosen,
        **_of_features(study, columns),
        **(_of_target(target) if target else {}),
    }
    return {title: fact for title, fact in found.items() if fact}


def as_text(facts: dict[str, str]) -> str:
    indent = max(map(len, facts)) + 2
    lines = (title.ljust(indent) + fact.replace("\n", "\n" + " " * indent) for title, fact in facts.items())
    return "\n".join(lines)


def _of_tables(study: Study) -> dict[str, str]:
    source, *labels = study.samples.joined
    found = {"Data": source.table.name, "Labels": "\n".join(map(_of_join, labels))}
    if source.table.transposed:
        found["Data"] += ", with features as rows"
    for each in study.samples.joined:
        found |= {title: f"{found.get(title, '')} {note}".strip() for title, note in each.table.notes.items()}
    return found


def _of_join(labels: Joined) -> str:
    assert labels.rows is not None
    told = f"{labels.table.name}, {labels.how}"
    unused = labels.table.frame.height - labels.rows.drop_nulls().n_unique()
    return f"{told}; {unused:,} of its rows match no sample" if unused else told


def _of_split(split: pl.Series) -> str:
    counts = ", ".join(f"{(split == part).sum():,} {part}" for part in PARTS if part in split)
    return f"{counts}. The test samples take no part in fitting or tuning" if TEST in split else counts


def _of_features(study: Study, columns: Columns) -> dict[str, str]:
    own, ids = study.source.own_features, columns.ids
    features = f"{len(own) + columns.frame.width:,}"
    if words := text_columns(columns.frame):
        features += f", with a dummy for the levels of {listing(words)}"
    if study.options.impute:
        features += "; missing values are the training rows' mean"
    return {
        "Features": features,
        **columns.facts,
        "Left out": f"{listing(ids)}, taken for {'IDs' if ids[1:] else 'an ID'}" if ids and not own else "",
        "Ignored": listing(study.roles.ignore),
        "Unpenalized": listing(study.roles.free, 20),
    }


def _of_target(target: Target) -> dict[str, str]:
    names, family = ", ".join(target.names), str(target.family)
    if isinstance(target.y, Survival):
        names += f", with {target.y.event.sum():,} events"
    elif target.positive is not None:
        names += f" is {target.positive!r}"
    elif target.has_classes and target.family.name == "binomial" and target.y.n_unique() == 2:
        names += f" is {modelled_class(target.y)!r}. {option('positive')} picks the other class"
    if target.reason:
        family += f", picked as {target.reason}. {option('family')} overrides this"
    return {"Target": names, "Family": family}
