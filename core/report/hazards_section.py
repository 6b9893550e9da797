"""A Cox regression's hazard ratios, and the check of proportional hazards."""

from math import floor, log10

import pandas as pd

from wardlight.core.figures.survival import hazard_ratio_dots
from wardlight.core.phrases import counted
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.hazards import Hazards, p_value
from wardlight.core.validation.metrics import Metric

MOST_DRAWN = 15
_RATIO = Metric("Hazard ratio", "", "#.3g")
_TITLE = "Hazard ratios"


def hazards_section(found: Hazards) -> ReportSection:
    if not found.ratios:
        return ReportSection(_TITLE, found.sentence, (), "")
    strongest = sorted(found.ratios, key=lambda each: -abs(each.log_ratio.value * each.spread))
    rows = []
    for each in strongest:
        # A round step within its spread, since the ratio for one platelet would read as 1.00.
        step = 1.0 if 0.2 <= each.spread < 20 else 10.0 ** floor(log10(each.spread or 1))
        ratio = with_interval(_RATIO, each.ratio(step))
        rows.append((each.term, each.compared(step), ratio, p_value(found.drift[each.feature])))
    columns = ["Finding", "Compared", "Hazard ratio (95% interval)", "Drift with time, p"]
    drawn = hazard_ratio_dots(
        {each.term: each.ratio(each.spread) for each in strongest[:MOST_DRAWN]}
    )
    caption = "The strongest findings. A measurement's ratio here is for one standard deviation."
    return ReportSection(
        _TITLE,
        found.sentence,
        (Panel(caption, drawn),),
        _method(found),
        pd.DataFrame(rows, columns=columns),
    )


def _method(found: Hazards) -> str:
    method = (
        f"Cox regression on the whole cohort and all its follow-up, with "
        f"{counted(found.events, 'event')} and Efron's rule for ties. "
    )
    if found.horizon.competing:
        method += (
            "Because of the competing event it is Fine and Gray's form, so these are "
            "subdistribution hazard ratios: above 1, a finding goes with a higher risk. "
        )
    if found.penalty:
        method += (
            f"A penalty of {found.penalty:.3g} draws the ratios and their intervals towards 1; set "
            "it to 0 for the ordinary ones. "
        )
    return method + (
        "No cause is implied. Drift is Grambsch and Therneau's test on the Schoenfeld residuals, "
        "and a finding is named only if it passes Holm's correction."
    )
