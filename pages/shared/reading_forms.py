"""The forms that correct how a file is read. Each returns the options now wanted."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, get_args

import pandas as pd
import streamlit as st

from wardlight.core.intake.corrections import with_missing_codes
from wardlight.core.intake.reading.delimited import SEPARATORS
from wardlight.core.intake.table import Kind, Layout, ReadOptions, Table
from wardlight.core.phrases import listed
from wardlight.pages.shared.text import escape_markdown

_ENCODINGS = [
    "utf-8", "utf-16-le", "utf-16-be", *(f"windows-{page}" for page in range(1250, 1259)),
    "gb18030", "big5", "shift_jis", "euc-kr", "cp850", "mac-roman",
]  # fmt: skip
_MARKS = {".": "point (36.6)", ",": "comma (36,6)"}
_BLANKS = {"no": "no", "missing": "not recorded"}
_ORDERS = {True: "day first (31/01)", False: "month first (01/31)"}


def _choice(
    label: str,
    choices: Sequence[Any],
    current: Any,
    key: str,
    help: str,
    wording: Callable[[Any], str] = str,
    unset: str = "Automatic",
) -> Any:
    offered = list(dict.fromkeys([None, *choices, current]))
    return st.selectbox(
        label,
        offered,
        offered.index(current),
        format_func=lambda choice: unset if choice is None else wording(choice),
        key=key,
        help=help,
    )


def _codes_input(current: Sequence[str], key: str, help: str) -> tuple[str, ...]:
    typed = st.text_input(
        "Codes for missing", "; ".join(current), key=key, help=help, placeholder="-999; not done"
    )
    return tuple(code.strip() for code in typed.split(";") if code.strip())


def file_form(options: ReadOptions, layout: Layout | None, version: str) -> ReadOptions:
    """`version` goes into the widgets' keys, so that each new reading shows its own options."""
    fields: list[tuple[str, str, Sequence[Any], Callable[[Any], str], str]] = [
        ("decimal", "Decimal mark", list(_MARKS), _MARKS.__getitem__, "Settles what 1,250 means."),
        ("day_first", "Dates", list(_ORDERS), _ORDERS.__getitem__, "Settles what 01/02 means."),
    ]
    if layout and layout.sheets:
        fields.insert(0, ("sheet", "Sheet", layout.sheets, str, "The sheet with the patients."))
    else:
        # A file that was read with no separator, as SPSS's are, has no use for one.
        if layout is None or layout.separator is not None:
            between = "Between cells."
            fields.insert(
                0, ("separator", "Separator", [*SEPARATORS], SEPARATORS.__getitem__, between)
            )
        wrong = "Change it if accented letters look wrong."
        fields.insert(0, ("encoding", "Encoding", _ENCODINGS, str, wrong))
    changes: dict[str, Any] = {}
    with st.form(f"reading_file_{version}"):
        st.markdown("**The whole file**")
        for slot, (field, label, choices, wording, help) in zip(
            st.columns(len(fields)), fields, strict=True
        ):
            with slot:
                key = f"reading_{field}_{version}"
                changes[field] = _choice(
                    label, choices, getattr(options, field), key, help, wording
                )
        left, right = st.columns(2)
        changes["header_row"] = left.number_input(
            "Header row",
            min_value=0,
            value=options.header_row,
            step=1,
            placeholder="Automatic",
            key=f"reading_header_{version}",
            help="The row that holds the column names, or 0 if there is none.",
        )
        with right:
            changes["missing_codes"] = _codes_input(
                options.missing_codes, f"reading_missing_{version}", "In every column; part with ;"
            )
        changes["keep_all_rows"] = st.checkbox(
            "Keep rows that look like units, totals or footnotes",
            options.keep_all_rows,
            key=f"reading_keep_{version}",
            help="Tick this if a patient was skipped.",
        )
        if not st.form_submit_button("Read again", key="reading_again"):
            return options
    return replace(options, **changes)


def columns_form(options: ReadOptions, table: Table) -> ReadOptions:
    names = {column.key: column.name for column in table.columns}
    version = table.digest
    with st.form(f"reading_columns_{version}"):
        keys = st.multiselect(
            "**Some columns**",
            list(names),
            format_func=names.__getitem__,
            key=f"reading_chosen_{version}",
            help="The changes below apply to all of these.",
        )
        changes: dict[str, Any] = {}
        fields: list[tuple[str, str, Sequence[Any], Callable[[Any], str], str]] = [
            ("kind", "Read as", get_args(Kind), str, "Use category for numbers that are codes."),
            ("decimal", "Decimal mark", list(_MARKS), _MARKS.__getitem__, "In these columns."),
            ("day_first", "Dates", list(_ORDERS), _ORDERS.__getitem__, "In these columns."),
            (
                "blank",
                "A blank means",
                list(_BLANKS),
                _BLANKS.__getitem__,
                "Among numbers, no is 0.",
            ),
        ]
        *slots, last = st.columns(len(fields) + 1)
        for slot, (field, label, choices, wording, help) in zip(slots, fields, strict=True):
            with slot:
                key = f"reading_their_{field}_{version}"
                changes[field] = _choice(label, choices, None, key, help, wording, "No change")
        with last:
            codes = _codes_input((), f"reading_their_codes_{version}", "Added to those in force.")
        is_replacing = _show_codes_given(options, names, version)
        if not st.form_submit_button("Apply to these columns", key="reading_apply"):
            return options
    options = options.with_columns(keys, **{f: v for f, v in changes.items() if v is not None})
    if is_replacing:
        options = options.with_columns(keys, missing_codes=())
    return with_missing_codes(options, dict.fromkeys(keys, codes))


def _show_codes_given(options: ReadOptions, names: dict[str, str], version: str) -> bool:
    """Returns whether they are to be withdrawn."""
    given = [
        f"{name} ({'; '.join(codes)})"
        for key, name in names.items()
        if (codes := options.of_column(key).missing_codes)
    ]
    if not given:
        return False
    st.caption(escape_markdown(f"Codes for missing in force: {listed(given, 30)}."))
    return st.checkbox(
        "Withdraw the codes that these columns were given before",
        key=f"reading_withdraw_{version}",
        help="Those values then count as results again.",
    )


def rename_form(options: ReadOptions, table: Table) -> ReadOptions:
    before = pd.DataFrame(
        [(column.key, column.name) for column in table.columns], columns=["In the file", "Name"]
    )
    with st.form(f"reading_names_{table.digest}"):
        st.markdown("**Names.** Type or paste new ones.")
        after = st.data_editor(
            before,
            hide_index=True,
            disabled=["In the file"],
            height=min(250, 38 + 35 * len(before)),
            key=f"reading_new_names_{table.digest}",
        )
        if st.form_submit_button("Rename", key="reading_rename"):
            for key, name in after[after["Name"] != before["Name"]].fillna("").to_numpy():
                options = options.with_columns([key], name=name or None)
    return options


def offer_reset(options: ReadOptions) -> ReadOptions:
    unchanged = options == ReadOptions()
    undo = st.button("Undo all corrections", key="reading_reset", disabled=unchanged)
    return ReadOptions() if undo else options
