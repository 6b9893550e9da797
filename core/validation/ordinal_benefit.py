"""Whether giving each patient their own level beats giving everyone the same one."""

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.validation import cuts
from wardlight.core.validation.benefit_finding import SLIGHT_GAIN, unproven
from wardlight.core.validation.formats import SHARE, with_interval
from wardlight.core.validation.intervals import SURELY, resample_patients
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.verdict_item import VerdictItem


def levels_finding(
    predictions: Predictions, given: Ints, usual: int, usual_name: str, cut: float
) -> VerdictItem:
    """A threshold is best for one price of the two errors, and they are weighed at that price.

    With two levels, the saving is the gain in net benefit over treating all or none.
    """

    def cost(levels: Ints | int) -> Floats:
        short = predictions.y - levels
        return np.maximum((1 - cut) * short, -cut * short)

    saved = resample_patients(
        predictions, [cost(given), cost(usual)], lambda own, null: 1 - own / null
    ).stretched(predictions.widening)
    rival = f"giving everyone {usual_name}"
    evidence = (
        f"At a threshold of {cuts.printed(cut)}, under-triage and over-triage are weighed "
        f"{(1 - cut) / cut:.3g} to 1, level for level.",
        f"So weighed, the best single level for everyone is {usual_name}, and the model saves "
        f"{with_interval(SHARE, saved)} of its errors.",
    )
    if saved.low > 0:
        sentence = f"Its levels cut the weighted errors of {rival} by {saved.value:.0%}."
        return VerdictItem("benefit", "good", "Beats one level for all", sentence, evidence)
    opening, is_slight = "At this threshold, it", saved.stretched(SURELY).high < SLIGHT_GAIN
    return unproven(opening, rival, saved.value > 0, is_slight, evidence)
