"""The rows among which Relief seeks neighbours, laid out for the compiled search."""

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import OutcomeKind, outcome_type
from wardlight.core.errors import WardlightError
from wardlight.core.relief.sampling import pair_cost
from wardlight.core.work import checkpoint, on_all_cores

# Feature comparisons between two chances to cancel.
COMPARISONS_PER_STEP = 1_000_000_000
CACHE_LINE = 64
NOT_FINITE = "Relief needs a finite value in every cell."


def class_codes(y: Floats, kind: OutcomeKind) -> Ints:
    """The classes in which neighbours are sought. A continuous outcome has one."""
    strata = outcome_type(kind).strata(y)
    return np.unique(strata).searchsorted(strata)


class Space:
    """The searched rows, scaled and sorted by class. `order` maps their places back to `X`.

    Numbers are scaled by their range, unless they are given as shares in so many `steps`.
    """

    def __init__(
        self,
        X: Floats,
        categorical: Bools,
        classes: Ints,
        patients: Ints | None,
        searched: Ints,
        steps: int = 0,
    ) -> None:
        from wardlight.core.relief import compiled

        if len(X) < 2:
            raise WardlightError("Relief needs at least two rows to compare.")
        X = np.ascontiguousarray(X, dtype=np.float64)
        low, high = X[0].copy(), X[0].copy()
        if not compiled.extremes(X, low, high):
            raise WardlightError(NOT_FINITE)
        labels = classes[searched]
        self.order = searched[labels.argsort(kind="stable")]
        self._starts = np.zeros(classes.max() + 2, np.int64)
        np.bincount(labels).cumsum(out=self._starts[1:])
        self._patients = self.order if patients is None else patients[self.order].astype(np.int64)
        self._places = np.empty(len(X), np.int64)
        self._places[self.order] = np.arange(len(searched))

        features, span = X.shape[1], high - low
        # A category with two neighbouring codes is as good as a number, and quicker.
        many_levels = categorical & (span > 1)
        self._coded = many_levels.nonzero()[0]
        span[slice(None) if steps else many_levels | (span == 0)] = 1.0
        # 1 in fixed point: even, and where possible a whole number of steps of any short scale.
        most = (compiled.NOBODY - 2) // features
        self._is_rounded = not 0 < steps <= most
        self._one = most - most % (5040 if most > 5040 else 2) if self._is_rounded else steps
        self._rows = np.empty((len(searched), features))
        self._fixed = np.zeros((len(searched), features + -features % compiled.UNROLL), np.int32)
        factor = np.where(many_levels, 0.0, self._one)
        compiled.encode(X, self.order, low, span, factor, self._rows, self._fixed)

    def nearest(self, visited: Ints, neighbours: int) -> Ints:
        """Visited × classes × neighbours: places in `order`, or −1 where there are too few."""
        from wardlight.core.relief import compiled, simd

        if neighbours < 1:
            raise WardlightError("Relief needs at least one neighbour.")
        k, width = min(int(neighbours), len(self.order)), simd.WIDTH
        places = self._places[visited]
        found = np.empty((len(places), len(self._starts) - 1, k), np.int64)
        row_cost = len(self.order) * pair_cost(self._rows.shape[1])
        step = width * max(1, COMPARISONS_PER_STEP // (row_cost * width))
        searched = (self._rows, self._fixed, self._coded, self._one, self._is_rounded)

        def search(first: int) -> None:
            size = (self._fixed.shape[1] + len(self._coded) + len(self.order)) * width
            room = np.empty(size + CACHE_LINE, np.int32)
            # A vector that straddles two cache lines is loaded twice.
            skip = -room.ctypes.data % CACHE_LINE // room.itemsize
            room, part = room[skip : skip + size].reshape(-1, width), slice(first, first + step)
            compiled.nearest(
                *searched, self._patients, self._starts, places[part], room, found[part]
            )

        if len(places) <= step:
            checkpoint()
            search(0)
        else:
            list(on_all_cores(search, range(0, len(places), step)))
        return found

    def weighted_gaps(self, visited: Ints, found: Ints, votes: Floats) -> Floats:
        """For each feature, the sum of vote × difference over visited rows and their neighbours."""
        from wardlight.core.relief import compiled

        total = np.zeros(self._rows.shape[1])
        compiled.weighted_gaps(self._rows, self._places[visited], found, votes, total)
        return total
