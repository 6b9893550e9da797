"""Pictures of who is in a cohort. They hold counts, never a value per patient."""

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.figures import theme
from wardlight.core.intake.table_one import by_outcome, one_row_each

MOST_COLUMNS = 40
_MOST_STRIPES = 120
_BINS = 24


def _short(text: str) -> str:
    return theme.label(theme.shortened(text, 36))


def missing_shares(sample: Dataset) -> Floats:
    """For each predictor, the share of patients who lack it."""
    shares: Floats = np.isnan(one_row_each(sample).X).mean(axis=0)
    return shares


def missing_map(sample: Dataset) -> go.Figure:
    """The predictors with most gaps, across the patients of each outcome in the file's order."""
    shares = missing_shares(sample)
    worst = np.argsort(-shares, kind="stable")[: min(MOST_COLUMNS, np.count_nonzero(shares))]
    groups = {name: group for name, group in by_outcome(sample).items() if len(group)}
    # A stripe is several patients, so that none can be picked out.
    size = max(3, sample.patient_count // _MOST_STRIPES)
    blocks = [
        np.array([part.mean(axis=0) for part in np.array_split(gaps, max(1, len(gaps) // size))])
        for gaps in (np.isnan(group.X[:, worst]) for group in groups.values())
    ]
    widths = np.array([len(block) for block in blocks])
    edges = np.cumsum(widths) - 0.5
    names = [f"{_short(sample.features[i].name)}  {shares[i]:.0%}" for i in worst]
    heatmap = {
        "type": "heatmap",
        "z": np.vstack(blocks).T.round(2),
        "zmin": 0,
        "zmax": 1,
        "ygap": 2,
        "colorscale": [[0, "rgba(138, 143, 152, 0.12)"], [1, theme.EVENT]],
        "colorbar": {"title": {"text": "Missing"}, "tickformat": ".0%", "thickness": 12},
        "hovertemplate": "%{z:.0%} missing<extra></extra>",
    }
    bare = {"showgrid": False, "zeroline": False}
    return theme.figure(
        [heatmap],
        x={"tickvals": edges - widths / 2, "ticktext": [*map(_short, groups)], "side": "top"}
        | bare,
        y={"tickvals": [*range(len(names))], "ticktext": names, "autorange": "reversed"} | bare,
        height=max(200, 70 + 19 * len(names)),
        shapes=[theme.upright(edges[0], "solid")],
    )


def _edges(values: Floats) -> tuple[Floats, bool]:
    """Bin edges, and whether they are on a log scale, as skewed laboratory values need."""
    low, median, high = np.quantile(values, [0, 0.5, 1])
    if high - low <= 2 * _BINS and (values % 1 == 0).all():
        return np.arange(low - 0.5, high + 1), False
    if low > 0 and high - median > 6 * (median - low) and high > 20 * low:
        return np.geomspace(low, high, _BINS + 1), True
    return np.histogram_bin_edges(values, _BINS), False


def distribution(sample: Dataset, place: int = 0) -> go.Figure:
    """One feature in each outcome group, as shares of the group's patients with a value."""
    feature = sample.features[place]
    groups = {name: group.X[:, place] for name, group in by_outcome(sample).items()}
    groups = {name: values[~np.isnan(values)] for name, values in groups.items()}
    everyone = np.concatenate([*groups.values()])
    axis: dict[str, object] = {"title": {"text": theme.label(feature.label)}}
    if feature.is_categorical or not len(everyone):
        edges = np.arange(max(len(feature.levels), 1) + 1) - 0.5
        axis |= {"tickvals": edges[:-1] + 0.5, "ticktext": [*map(_short, feature.levels)]}
    else:
        edges, logarithmic = _edges(everyone)
        axis |= {"type": "log", "dtick": "D2", "tickformat": ",~g"} if logarithmic else {}
    traces = []
    for (name, values), colour in zip(groups.items(), (theme.EVENT, theme.OTHER), strict=True):
        shares = np.histogram(values, edges)[0] / max(len(values), 1)
        title = f"{theme.label(name)} ({len(values):,} with a value)"
        if feature.is_categorical:
            bars = {"type": "bar", "x": edges[:-1] + 0.5, "y": shares, "name": title}
            traces.append(bars | {"marker": {"color": colour}, "hoverinfo": "y"})
        else:
            outline = theme.line(np.repeat(edges, 2), [0, *np.repeat(shares, 2), 0], title, colour)
            traces.append(outline | {"fill": "tozeroy", "hoverinfo": "x+y"})
    share_axis = {"title": {"text": "Share of the group"}, "tickformat": ".0%"}
    return theme.figure(traces, x=axis, y=share_axis)
