"""A two-class node's best cut, from a table of each class's weight in every bin of every feature.

A table is laid out bin by bin, with the features side by side and those with most bins first, so
that the search runs over many features in each vector instruction. Only the smaller of two
siblings is counted: the other's table is what is left of its parent's.
"""

from typing import NamedTuple

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.jit import kernel
from wardlight.core.models.trees.binning import Bins, Codes
from wardlight.core.models.trees.column_search import Rows, separation

_LANES = 8
_MOST_CELLS = 2**16  # so that a cell's number takes two bytes
MOST_TABLES = 64


class Layout(NamedTuple):
    bin_starts: Ints  # a feature's cell for bin b is bin_starts[b] + places[feature]
    places: Ints
    usual: Ints  # a bin that holds most of a feature's rows, or −1. It is filled by subtraction.
    row_starts: Ints
    # Each row's cells, without the usual ones. Spare cells at the table's end pad them to whole
    # groups of _LANES, which spares the loop over them a mispredicted branch for every row.
    row_cells: Codes

    @property
    def table_size(self) -> int:
        return int(self.bin_starts[-1]) + _LANES


NO_LAYOUT = Layout(*[np.zeros(1, np.int64)] * 4, np.zeros(1, np.uint16))  # type: ignore[call-arg,arg-type]


def lay_out(bins: Bins) -> Layout:
    """Where each row falls in a table, or `NO_LAYOUT` if tables would outgrow the cache."""
    deeper = np.cumsum(np.bincount(bins.counts)[::-1])[::-1][1:]
    bin_starts = np.concatenate(([0], np.cumsum(-(-deeper // _LANES) * _LANES)))
    if bin_starts[-1] + _LANES > _MOST_CELLS:
        return NO_LAYOUT
    places = np.argsort(np.argsort(-bins.counts, kind="stable"))
    return Layout(bin_starts, places, *_list_cells(bins.codes, bin_starts, places))


@kernel()
def _list_cells(codes: Codes, bin_starts: Ints, places: Ints) -> tuple[Ints, Ints, Codes]:
    features, rows = codes.shape
    usual = np.empty(features, np.int64)
    listed = (features + _LANES) * rows
    for feature in range(features):
        sizes = np.zeros(len(bin_starts), np.int64)
        for row in range(rows):
            sizes[codes[feature, row]] += 1
        usual[feature] = -1
        for code in range(len(sizes)):
            if 2 * sizes[code] > rows:
                usual[feature] = code
                listed -= sizes[code]
    row_starts = np.zeros(rows + 1, np.int64)
    row_cells = np.empty(listed, np.uint16)
    end = 0
    for row in range(rows):
        for feature in range(features):
            row_cells[end] = bin_starts[codes[feature, row]] + places[feature]
            end += codes[feature, row] != usual[feature]
        for lane in range(_LANES):
            row_cells[end + lane] = bin_starts[-1] + lane
        end += -end % _LANES
        row_starts[row + 1] = end
    return usual, row_starts, row_cells


@kernel()
def fill_table(table: Floats, layout: Layout, counts: Ints, rows: Rows, loads: Floats) -> None:
    """Sum the weights of `rows`: the other class's in `table[0]`, the event's in `table[1]`."""
    bin_starts, places, usual, row_starts, row_cells = layout
    for side in range(2):
        for cell in range(table.shape[1]):
            table[side, cell] = 0.0
    totals = np.zeros(2)
    for row in rows:
        weight, plane = loads[row, 0], np.uint64(loads[row, 1] > 0)
        totals[plane] += weight
        entry = row_starts[row]
        while entry < row_starts[row + 1]:
            for lane in range(_LANES):
                table[plane, row_cells[np.uint64(entry + lane)]] += weight
            entry += _LANES
    for feature in range(len(usual)):
        if usual[feature] >= 0:
            for side in range(2):
                rest = totals[side]
                for code in range(counts[feature]):
                    rest -= table[side, bin_starts[code] + places[feature]]
                table[side, bin_starts[usual[feature]] + places[feature]] = rest


@kernel()
def subtract_table(table: Floats, part: Floats) -> None:
    for side in range(2):
        for cell in range(table.shape[1]):
            table[side, cell] -= part[side, cell]


@kernel(error_model="numpy", inline="always")
def _score(others: float, events: float, all_weight: float, all_sum: float) -> float:
    weight, total = events + others, events - others
    above, below = separation(weight, total, all_weight - weight, all_sum - total)
    score: float = above / below  # NaN where one side is empty, which loses every comparison
    return score


@kernel(error_model="numpy")
def best_cut_in_table(
    table: Floats, layout: Layout, counts: Ints, all_weight: float, all_sum: float
) -> tuple[float, int, int]:
    """The best `separation`, its feature, and the last bin on its left."""
    bin_starts, places = layout.bin_starts, layout.places
    width = bin_starts[1]
    others, events, bests = np.zeros(width), np.zeros(width), np.zeros(width)
    for code in range(len(bin_starts) - 2):
        start = np.uint64(bin_starts[code])
        for place in range(np.uint64(bin_starts[code + 1]) - start):
            other = others[place] = others[place] + table[0, start + place]
            event = events[place] = events[place] + table[1, start + place]
            score = _score(other, event, all_weight, all_sum)
            bests[place] = score if score > bests[place] else bests[place]

    feature = 0
    for candidate in range(len(places)):
        if bests[places[candidate]] > bests[places[feature]]:
            feature = candidate
    best = bests[places[feature]]
    other = event = 0.0
    for code in range(counts[feature]):
        other += table[0, bin_starts[code] + places[feature]]
        event += table[1, bin_starts[code] + places[feature]]
        if _score(other, event, all_weight, all_sum) == best:
            return best, feature, code
    return 0.0, 0, 0
