"""Names in two rows, where a group such as Discharge stands over its columns CRP and SBP."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from wardlight.core.intake.names import fold_name, tidy
from wardlight.core.intake.reading.grid import Grid
from wardlight.core.intake.words import hindsight_in, names_identifier

_MOST_ROWS_OF_GROUPS = 2


def with_groups(grid: Grid, row: int, headers: list[str], known: frozenset[str]) -> list[str]:
    """The names in this row, led by their group's wherever they would mislead without it.

    Given a cohort's `known` folded names, a group is named as the cohort's was.
    """
    choices = [headers]
    for above in range(row - 1, max(-1, row - 1 - _MOST_ROWS_OF_GROUPS), -1):
        if not (groups := _groups(grid, above, headers)):
            break
        named, uses = list(headers), Counter(headers)
        for group, span in groups:
            places = [place for place in span if _has_own_name(grid, above, place, headers)]
            longer = {place: f"{group} {tidy(headers[place])}" for place in places}
            if not _recurs(places, uses, headers):
                # Outcome over Died adds nothing, and would make the column harder to ask for.
                late = _comes_late(group, span, len(groups))
                places = [
                    p
                    for p in places
                    if fold_name(longer[p]) in known or (late and not hindsight_in(headers[p]))
                ]
            for place in places:
                named[place] = longer[place]
        choices.append(headers := named)
    if len(choices) == 1 or not known:
        return headers
    return max(reversed(choices), key=lambda names: len(known & set(map(fold_name, names))))


def repeats_under_groups(headers: list[str], cells: list[str]) -> bool:
    """Whether cells such as 0h, 24h, 0h, 24h are names: alike in each group, and none outside."""
    starts = [p for p, name in enumerate(headers) if name.strip() and headers[p - 1 : p] != [name]]
    groups = [(headers[a], tuple(cells[a:b])) for a, b in pairwise([*starts, len(cells)])]
    wide = [own for _, own in groups if len(own) > 1]
    outside = [own[0] in ("", name) for name, own in groups if len(own) == 1]
    return len(set(wide)) < len(wide) and bool(outside) and all(outside) and all(map(all, wide))


def _has_own_name(grid: Grid, above: int, place: int, headers: list[str]) -> bool:
    top = grid.cells[place * grid.height + above].as_py()
    return bool(headers[place].strip()) and headers[place] != top


def _recurs(places: Sequence[int], uses: Counter[str], headers: list[str]) -> bool:
    """Whether any of the group's names also stands outside it."""
    own = Counter(headers[place] for place in places)
    return any(uses[name] > count for name, count in own.items())


def _comes_late(group: str, span: range, group_count: int) -> bool:
    """As Discharge does. A title such as "Mortality on ward 4" is longer, or starts its row."""
    is_short = len(group.split()) <= (2 if group_count == 1 else 4)
    return is_short and span.start > 0 and bool(hindsight_in(group))


def _groups(grid: Grid, row: int, headers: list[str]) -> list[tuple[str, range]]:
    """Each name in the row and the columns under it. None if the row is a title or labels."""
    cells = list(map(tidy, grid.row(row)))
    starts = [p for p, cell in enumerate(cells) if cell and (not p or cell != cells[p - 1])]
    is_title = len(starts) == 1 and starts[0] <= int(grid.filled[:, row + 1].argmax())
    if not starts or is_title or len(starts) == sum(map(bool, headers)):
        return []
    merged = {left: right + 1 for top, left, right in grid.spans if top == row}
    groups = [range(start, stop) for start, stop in pairwise([*starts, len(cells)])]
    if merged:
        groups = [range(start, merged.get(start, start + 1)) for start in starts]
    elif len(starts) < sum(map(bool, cells)):  # a name is repeated over each of its columns
        groups = [range(g.start, g.start + sum(bool(cells[p]) for p in g)) for g in groups]
    elif not _names_ungrouped_columns(cells, headers):
        if starts == list(range(len(starts))):  # as in "Exported by, Discharge team"
            return []
        groups[-1] = _last_group(groups, headers)
    return [(cells[group.start], group) for group in groups]


def _names_ungrouped_columns(cells: list[str], headers: list[str]) -> bool:
    """If the upper row does, then every name in the lower one has a group."""
    return any(cell and cell == tidy(header) for cell, header in zip(cells, headers, strict=True))


def _last_group(groups: list[range], headers: list[str]) -> range:
    """Nothing marks its end, and columns of no group may follow, the outcome among them."""
    last = groups[-1]
    earlier = set(headers[: last.start])
    repeats = [place for place in last if headers[place] in earlier]
    others = (p for p in last[1:] if hindsight_in(headers[p]) or names_identifier(headers[p]))
    return range(last.start, repeats[-1] + 1 if repeats else next(others, last.stop))
