"""What a picture shows, whatever draws it. Nothing here imports Matplotlib."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Floats, Ints

COLOURS = 10
LINES = 300  # more lines than this would only blot each other out, and slowly


class Lines(NamedTuple):
    drawn: Ints  # the largest first
    labels: list[str]  # of those: their group, or else their name
    colours: dict[str, str]
    band: tuple[Floats, Floats] | None  # holds all other lines


def path_lines(
    values: Floats, names: Sequence[str], groups: Sequence[str | None] | None, row: int | None = None
) -> Lines:
    """Which of the columns of `values` get a line, and which a colour: the largest in `row`, then in any."""
    peaks = np.minimum(values.min(axis=0), -values.max(axis=0))
    drawn, rest = np.split(np.lexsort([peaks] if row is None else [peaks, -abs(values[row])]), [LINES])
    labels = [(groups and groups[j]) or names[j] for j in drawn]
    others = values.take(np.sort(rest), axis=1)
    band = (others.min(axis=1), others.max(axis=1)) if len(rest) else None
    return Lines(drawn, labels, leading_colours(labels), band)


def leading_colours(labels: Iterable[str | None]) -> dict[str, str]:
    """A colour for each of the first labels, for as long as the palette lasts."""
    distinct = dict.fromkeys(label for label in labels if label is not None)
    return {label: f"C{k}" for k, label in enumerate(list(distinct)[:COLOURS])}


def counted_places(places: Floats, n_selected: Ints, most: int = 7) -> Ints:
    """Where along a path to write the number of selected columns: at even spaces, and no number twice."""
    distance = abs(places[:, None] - np.linspace(places.min(), places.max(), most))
    near = distance.min(axis=0) <= np.ptp(places) / (3 * most)
    ticks = np.unique(distance.argmin(axis=0)[near])
    return ticks[np.diff(n_selected[ticks], append=-1) != 0]
