"""Know the cohort: Table 1, what is missing, and each column by outcome."""

import numpy as np
import streamlit as st

from wardlight.core.figures.cohort import MOST_COLUMNS, distribution, missing_map, missing_shares
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.roles import strongest_first
from wardlight.core.intake.table_one import CAPTION, one_column, table_one
from wardlight.core.phrases import counted
from wardlight.core.storage.spreadsheet import to_csv, to_xlsx
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.layout import bind_view, in_view
from wardlight.pages.shared.state import current


def show_table_one(cohort: Cohort) -> None:
    frame = current().cache.derive(table_one, current().derived_cohort(), keep=1).get()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(CAPTION)
        download("Table 1 as CSV", lambda: to_csv(frame), "table-1.csv", key="table_one_csv")
        download("For Excel", lambda: to_xlsx(frame), "table-1.xlsx", key="table_one_xlsx")
    st.dataframe(frame, hide_index=True, height=min(460, 38 + 35 * len(frame)))


def show_missing(cohort: Cohort) -> None:
    shares = missing_shares(cohort.sample)
    gappy = int(np.count_nonzero(shares))
    if not gappy:
        st.success("No predictor has a missing value.")
        return
    shown = f" The {MOST_COLUMNS} with most are shown." if gappy > MOST_COLUMNS else ""
    st.markdown(
        f"**{shares.mean():.1%} of the values are missing**, in {gappy:,} of "
        f"{counted(len(shares), 'predictor')}.{shown} Gaps are filled from the training patients "
        "only. Gaps that gather under one outcome may say more about care than about illness."
    )
    chart(missing_map(cohort.sample), "missing_map")


def show_distribution(cohort: Cohort) -> None:
    hidden = cohort.identifying
    names = [name for name in strongest_first(cohort.roles) if name not in hidden]
    if not names:
        st.info("Only identifiers, dates and free text are left, and those are not drawn.")
        return
    column = in_view(sorted(names, key=cohort.set_aside.__contains__), "distribution_column")
    control, picture = st.columns([1, 3])
    control.selectbox(
        "Column",
        names,
        help="The strongest predictors come first.",
        **bind_view("distribution_column", column),
    )
    with picture:
        chart(distribution(one_column(cohort, column)), "distribution")
