"""The compiled loop that grows one tree, layer by layer.

Numba's cache watches only this file: after editing a search, touch it or clear `__pycache__`.
"""

import math
from typing import NamedTuple

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.jit import kernel
from wardlight.core.models.trees.binning import EXACT_ROWS, Bins, Codes
from wardlight.core.models.trees.column_search import WORDS, Rows, best_cut_in_column
from wardlight.core.models.trees.table_search import (
    Layout,
    best_cut_in_table,
    fill_table,
    subtract_table,
)

# The columns of a tree's array of nodes. The right child follows the left, and a leaf's LEFT is 0.
FEATURE, THRESHOLD, LEFT, VALUE = range(4)
_START, _END, _TABLE, _FEATURE, _BIN = range(5)
_WEIGHT, _SUM, _COUNT, _GAIN = range(4)


class Limits(NamedTuple):
    splits: int
    min_leaf: int
    min_node: int
    features_per_node: int
    l2: float


@kernel(error_model="numpy")
def grow_tree(
    X: Floats,
    bins: Bins,
    layout: Layout,
    tables: Floats,
    limits: Limits,
    weights: Floats,
    target: Floats,
    weights_are_draws: bool,
    seed: int,
) -> tuple[Floats, Floats]:
    """The nodes, and the tree's output for every row."""
    codes, counts, lowest, highest = bins
    loads, rows, left_out = _load(weights, target, weights_are_draws)
    spare = np.empty(len(rows), np.uint32)
    capacity = 2 * min(limits.splits, len(rows)) + 1
    nodes = np.empty((capacity, 4))
    spans = np.empty((capacity, 5), np.int64)
    sums = np.empty((capacity, 4))
    spans[0, _START], spans[0, _END], spans[0, _TABLE] = 0, len(rows), 0
    sums[0, _WEIGHT], sums[0, _SUM], sums[0, _COUNT] = _add_up(loads, rows)
    if len(tables):
        fill_table(tables[0], layout, counts, rows, loads)

    features = np.arange(len(counts))
    cells, filled = np.zeros((EXACT_ROWS, 4)), np.zeros(WORDS, np.uint64)
    constant = np.zeros((capacity, len(counts) // 64 + 1), np.int64)  # a bit for each feature
    state = np.uint64(seed)
    first, size, budget = 0, 1, limits.splits
    while first < size:
        last, wanted = size, 0
        for node in range(first, last):
            weight, total, count = sums[node, _WEIGHT], sums[node, _SUM], sums[node, _COUNT]
            nodes[node, FEATURE] = nodes[node, THRESHOLD] = nodes[node, LEFT] = 0
            nodes[node, VALUE] = total / (weight + limits.l2)
            sums[node, _GAIN] = 0.0
            start, end = spans[node, _START], spans[node, _END]
            too_few = count < max(limits.min_node, 2 * limits.min_leaf)
            if not budget or too_few or _is_pure(target, rows, start, end):
                continue
            if len(tables):
                table = tables[spans[node, _TABLE]]
                best, feature, code = best_cut_in_table(table, layout, counts, weight, total)
            else:
                best, feature, code = 0.0, 0, 0
                for tried in range(len(features)):
                    if tried >= limits.features_per_node and best > 0:
                        break
                    if limits.features_per_node < len(features):
                        state = _draw_next(features, tried, state)
                    asked = features[tried]
                    if constant[node, asked >> 6] >> (asked & 63) & 1:
                        continue
                    score, cut = best_cut_in_column(
                        codes, asked, counts[asked], rows, start, end, loads,
                        (weight, total, count), limits.min_leaf, limits.l2, cells, filled,
                    )  # fmt: skip
                    constant[node, asked >> 6] |= (score < 0) << (asked & 63)
                    if score > best:
                        best, feature, code = score, asked, cut
            spans[node, _FEATURE], spans[node, _BIN] = feature, code
            gain = (best - limits.l2 * total * nodes[node, VALUE]) / (weight + 2 * limits.l2)
            if best > 0 and gain > 0:
                sums[node, _GAIN] = gain
                wanted += 1

        for _ in range(wanted - budget):
            _drop_weakest(sums, first, last)
        budget -= min(wanted, budget)
        for node in range(first, last):
            if sums[node, _GAIN] == 0:
                continue
            start, end, feature = spans[node, _START], spans[node, _END], spans[node, _FEATURE]
            code = spans[node, _BIN]
            middle, next_code = _partition(codes, feature, code, rows, start, end, spare)
            nodes[node, FEATURE], nodes[node, LEFT] = feature, size
            low, high = highest[feature, code], lowest[feature, next_code]
            midway = low / 2 + high / 2
            nodes[node, THRESHOLD] = midway if low <= midway < high else low
            spans[size, _START], spans[size, _END] = start, middle
            spans[size + 1, _START], spans[size + 1, _END] = middle, end
            small, large = (size, size + 1) if 2 * middle < start + end else (size + 1, size)
            few = rows[spans[small, _START] : spans[small, _END]]
            sums[small, _WEIGHT], sums[small, _SUM], sums[small, _COUNT] = _add_up(loads, few)
            for column in range(3):
                sums[large, column] = sums[node, column] - sums[small, column]
            for word in range(constant.shape[1]):
                constant[size, word] = constant[size + 1, word] = constant[node, word]
            if len(tables) and budget:
                spans[small, _TABLE], spans[large, _TABLE] = (size + 1) // 2, spans[node, _TABLE]
                fill_table(tables[spans[small, _TABLE]], layout, counts, few, loads)
                subtract_table(tables[spans[large, _TABLE]], tables[spans[small, _TABLE]])
            size += 2
        first = last

    output = np.empty(len(weights))
    for node in range(size):
        if nodes[node, LEFT] == 0:
            for place in range(spans[node, _START], spans[node, _END]):
                output[rows[np.uint64(place)]] = nodes[node, VALUE]
    _route(X, bins, nodes[:size], left_out, output)
    return nodes[:size].copy(), output


@kernel()
def _load(weights: Floats, target: Floats, weights_are_draws: bool) -> tuple[Floats, Rows, Rows]:
    """Each row's weight, weighted target and count; the rows with weight; and those without.

    Rounding to one part in 2⁵¹ of the total makes every later sum and difference exact, so equal
    cuts tie exactly, and a table got by subtraction has true zeros.
    """
    size = len(weights)
    all_weight = all_size = 0.0
    for row in range(size):
        all_weight += weights[row]
        all_size += abs(weights[row] * target[row])
    weight_shift = math.ldexp(3.0, math.frexp(all_weight)[1])
    sum_shift = math.ldexp(3.0, math.frexp(all_size)[1])
    loads = np.empty((size, 4))
    rows, left_out = np.empty(size, np.uint32), np.empty(size, np.uint32)
    used = 0
    for row in range(size):
        weight = loads[row, 0] = (weights[row] + weight_shift) - weight_shift
        loads[row, 1] = (weights[row] * target[row] + sum_shift) - sum_shift
        loads[row, 2] = weight if weights_are_draws else 1.0
        loads[row, 3] = 0.0
        rows[np.uint64(used)] = left_out[np.uint64(row - used)] = row
        used += weight > 0
    return loads, rows[:used], left_out[: size - used]


@kernel()
def _add_up(loads: Floats, rows: Rows) -> tuple[float, float, float]:
    weight = total = count = 0.0
    for row in rows:
        weight += loads[row, 0]
        total += loads[row, 1]
        count += loads[row, 2]
    return weight, total, count


@kernel()
def _is_pure(target: Floats, rows: Rows, start: int, end: int) -> bool:
    place = start + 1
    while place < end and target[rows[place]] == target[rows[start]]:
        place += 1
    return place >= end


@kernel()
def _draw_next(features: Ints, place: int, state: np.uint64) -> np.uint64:
    """One step of a shuffle, by Knuth's linear congruential generator."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    half = np.uint64(32)
    other = place + np.int64(((state >> half) * np.uint64(len(features) - place)) >> half)
    features[place], features[other] = features[other], features[place]
    return state


@kernel()
def _drop_weakest(sums: Floats, first: int, last: int) -> None:
    weakest, least = first, np.inf
    for node in range(first, last):
        if 0 < sums[node, _GAIN] <= least:
            weakest, least = node, sums[node, _GAIN]
    sums[weakest, _GAIN] = 0.0


@kernel()
def _partition(
    codes: Codes, feature: int, last_left: int, rows: Rows, start: int, end: int, spare: Rows
) -> tuple[int, int]:
    """Put the left child's rows first. Returns where they end, and the right child's first bin."""
    middle, moved, gap = np.uint64(start), np.uint64(0), np.uint64(EXACT_ROWS)
    for place in range(np.uint64(start), np.uint64(end)):
        row = rows[place]
        beyond = np.int64(codes[np.uint64(feature), row]) - last_left - 1
        rows[middle] = spare[moved] = row
        middle += np.uint64(beyond < 0)
        moved += np.uint64(beyond >= 0)
        gap = min(gap, np.uint64(beyond))
    for place in range(moved):
        rows[middle + place] = spare[place]
    return np.int64(middle), last_left + 1 + np.int64(gap)  # type: ignore[return-value]


@kernel()
def _route(X: Floats, bins: Bins, nodes: Floats, rows: Rows, output: Floats) -> None:
    """Give rows that had no weight their leaf's value, parting them node by node."""
    codes, _, lowest, highest = bins
    spans, spare = np.empty((len(nodes), 2), np.uint64), np.empty(len(rows), np.uint32)
    spans[0, 0], spans[0, 1] = 0, len(rows)
    for node in range(len(nodes)):
        start, end, left = spans[node, 0], spans[node, 1], np.int64(nodes[node, LEFT])
        if not left:
            for place in range(start, end):
                output[rows[place]] = nodes[node, VALUE]
            continue
        feature, threshold = np.uint64(np.int64(nodes[node, FEATURE])), nodes[node, THRESHOLD]
        middle, moved = start, np.uint64(0)
        for place in range(start, end):
            row = rows[place]
            right = lowest[feature, codes[feature, row]] > threshold
            # A cut can pass through a bin that held none of the node's own rows.
            if right != (highest[feature, codes[feature, row]] > threshold):
                right = X[row, feature] > threshold
            rows[middle] = spare[moved] = row
            middle += np.uint64(not right)
            moved += np.uint64(right)
        for place in range(moved):
            rows[middle + place] = spare[place]
        spans[left, 0], spans[left, 1] = start, middle
        spans[left + 1, 0], spans[left + 1, 1] = middle, end
