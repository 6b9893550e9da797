"""Joining other files to the one in use, and saying how."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from wardlight.core.analysis.source import Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.table import ReadOptions, Table
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown


def offer_joining(source: Source, key: str, use: Callable[[Source], None]) -> None:
    """The list of files comes from the source, so it cannot show one that is not in use."""
    view = visitor().view
    uses, refusal = view.get(key, (0, ""))
    box = f"{key}_{uses}"

    def change(without: int | None = None) -> None:
        kept = [file for place, file in enumerate(source.files[1:]) if place != without]
        added = [(file.name, file.getvalue()) for file in st.session_state.get(box) or ()]
        view[key] = (uses + 1, "")
        try:
            use(source.joined_to([*kept, *added]))
        except WardlightError as error:
            view[key] = (uses + 1, error.message)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.popover("Join other files", key=f"{box}_panel", type="tertiary"):
            st.container(key=key).file_uploader(
                "Results or outcomes of the same patients",
                accept_multiple_files=True,
                key=box,
                on_change=change,
                help=escape_markdown(
                    f"{source.name} says who the patients are. To join the other sheets of a "
                    "workbook, give it here again."
                ),
            )
        for place, name in enumerate(source.joined_names):
            st.button(
                escape_markdown(name),
                key=f"{key}_remove_{place}",
                icon=":material/close:",
                size="small",
                help="This file is joined. Click to remove it.",
                on_click=change,
                args=(place,),
            )
    if refusal:
        st.error(escape_markdown(refusal))


def joining_form(options: ReadOptions, table: Table | None, key: str) -> ReadOptions:
    """With no table, as when the files could not be joined, the names are typed."""
    names = [column.key for column in table.columns] if table else []
    on, spread = (table.layout.on, table.layout.spread) if table else (options.on, options.spread)

    def choose(label: str, chosen: tuple[str, ...], name: str, help: str) -> tuple[str, ...]:
        offered = list(dict.fromkeys([*chosen, *names]))
        box = f"{name}_{key}"
        return tuple(
            st.multiselect(label, offered, chosen, key=box, help=help, accept_new_options=True)
        )

    with st.form(f"joining_{key}"):
        keys, long = st.columns(2)
        with keys:
            help = "If the files call it differently, type both names, as in patient=MRN."
            new_on = choose("Join the files by", on, "join_on", help)
        with long:
            help = "For a file with one result to a row. Leave it empty to spread nothing."
            new_spread = choose("Spread the test, value and unit", spread or (), "spread", help)
        if not st.form_submit_button("Join or spread this way"):
            return options
    is_same = new_spread == (spread or ())
    return replace(options, on=new_on, spread=options.spread if is_same else new_spread)
