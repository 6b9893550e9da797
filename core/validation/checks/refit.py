"""What the checks share: many refits, on every core, of which some may be impossible."""

from collections.abc import Callable, Sequence

from wardlight.core.arrays import Floats
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.fitted import FittedModel, finite
from wardlight.core.work import Item, Progress, Result, on_all_cores


def each_that_can(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> list[Result | None]:
    """None where the rows of an item cannot be fitted. If no item's can, that is the error."""
    errors: list[WardlightError] = []

    def attempt(item: Item) -> Result | None:
        try:
            return work(item)
        except WardlightError as error:
            errors.append(error)
            return None

    results: list[Result | None] = []
    progress(0, len(items))
    for result in on_all_cores(attempt, items):
        results.append(result)
        progress(len(results), len(items))
    if errors and len(errors) == len(items):
        raise errors[0]
    return results


def finite_predictions(model: FittedModel, X: Floats) -> Floats:
    return finite(model.predict(X))
