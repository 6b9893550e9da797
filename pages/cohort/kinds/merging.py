"""Levels or classes that are too rare for the folds, and those that were merged."""

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.phrases import quoted
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.layout import sign
from wardlight.pages.shared.text import escape_markdown


def show_merging(analysis: Analysis) -> None:
    if offer := analysis.rare_level:
        st.markdown(f"{sign('caution')} {escape_markdown(offer.message)} You can mend that by:")
        with st.container(horizontal=True, gap="xsmall"):
            for place, answer in enumerate(offer.answers):
                label = escape_markdown(answer.label[0].upper() + answer.label[1:])
                st.button(
                    label,
                    key=f"merge_{place}",
                    size="small",
                    on_click=choose_cohort,
                    kwargs=answer.options,
                )
    merged = analysis.choices.cohort.merged
    for place, group in enumerate(merged):
        st.button(
            escape_markdown(f"Part {' and '.join(map(quoted, group))} again"),
            key=f"unmerge_{place}",
            size="small",
            on_click=choose_cohort,
            kwargs={"merged": merged[:place] + merged[place + 1 :]},
        )
