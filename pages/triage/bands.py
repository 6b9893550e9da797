"""The controls that set the bands, and a tile for each band."""

from dataclasses import replace
from typing import Any

import streamlit as st

from wardlight.core.triage.bands import BY_HAND, RANKED, BandRule, Bands
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.triage_list import TriageList
from wardlight.pages.shared.binding import bind, bind_value
from wardlight.pages.shared.state import change, current
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.state import TriagePageState

THRESHOLDS, SENSITIVITY, CAPACITY = "Thresholds", "Sensitivity", "Capacity"


def show_band_controls(saved: SavedModel, bands: Bands, has_ward: bool) -> None:
    rule, kind = current().bands, saved.outcome.type
    if kind.why_no_order:
        return

    def store(**changes: Any) -> None:
        _use(replace(current().bands, **changes))

    def choose_way(way: str) -> None:
        sensitivity, capacity = 0.9 if way == SENSITIVITY else None, 6 if way == CAPACITY else None
        store(high=None, sensitivity=sensitivity, capacity=capacity)

    way = CAPACITY if rule.capacity else SENSITIVITY if rule.sensitivity else THRESHOLDS
    offered = {
        THRESHOLDS: True,
        SENSITIVITY: kind.scale.is_risk,
        CAPACITY: has_ward or way == CAPACITY,
    }
    ways = [name for name, is_offered in offered.items() if is_offered]
    with st.popover("Set the bands", key="set_bands"):
        st.radio(
            "Set the high band by",
            ways,
            horizontal=True,
            help="No choice here changes anyone's risk or place in the list.",
            **bind("band_way", way, choose_way),
        )
        if way == SENSITIVITY:
            st.slider(
                "Share of events to catch (%)",
                50,
                100,
                help="The high band starts where it caught at least this share when tested.",
                **bind_value(
                    "band_sensitivity",
                    round(100 * (rule.sensitivity or 0)),
                    lambda share: store(sensitivity=share / 100),
                ),
            )
        elif way == CAPACITY:
            st.number_input(
                "Beds or places that I have",
                min_value=1,
                value=None,
                help="That many go in the high band, and any who tie with the last of them.",
                **bind(
                    "band_capacity",
                    rule.capacity,
                    lambda count: store(capacity=count or rule.capacity),
                ),
            )
        else:
            _ask_for_limit(saved, bands, "high", "High band starts at")
        if caught := descriptions.caught(saved, bands):
            st.caption(escape_markdown(caught))
        side = "above" if bands.lowest_first else "below"
        _ask_for_limit(saved, bands, "low", f"Low band lies {side}")
        if saved.outcome.lacks_worse_end:  # a model file from before that was asked
            st.toggle(
                "Lower is more urgent",
                help="For an outcome such as a clearance, where a low value is the bad one.",
                **bind(
                    "lowest_first",
                    bands.lowest_first,
                    lambda on: store(lowest_first=on, high=None, low=None),
                ),
            )
        st.button(
            "Back to the model's own bands",
            disabled=rule == BandRule(),
            on_click=lambda: _use(BandRule()),
        )


def show_band_tiles(page_state: TriagePageState, triage: TriageList) -> None:
    """A click on a tile's title narrows the list to that band."""
    saved = triage.ward.saved

    def narrow(band: int) -> None:
        page_state.only_band, page_state.page = None if page_state.only_band == band else band, 1

    shown = [*[BY_HAND] * bool(triage.counts[BY_HAND]), *RANKED]
    tiles = st.container(key="band_tiles").columns(len(shown), gap="xsmall")
    for band, tile in zip(shown, tiles, strict=True):
        with tile.container(key=f"band_{band}", gap=None):
            title = f"**{triage.band_label(band)}: {triage.counts[band]:,}**"
            if band != BY_HAND:
                limits = descriptions.band_range(saved.outcome, triage.bands, band)
                title += f" · {escape_markdown(limits)}"
            st.button(
                title,
                type="tertiary",
                key=f"only_band_{band}",
                help="Show only these, or everyone again.",
                on_click=narrow,
                args=(band,),
            )
            st.caption(escape_markdown(descriptions.band_record(saved, triage.bands, band)))


def _use(rule: BandRule) -> None:
    change(lambda now: now.with_bands(rule))


def _ask_for_limit(saved: SavedModel, bands: Bands, limit: str, label: str) -> None:
    scale = saved.outcome.type.scale

    def store(value: float | None) -> None:
        rule = current().bands
        if value is None:  # a cleared box goes back to the model's own limit
            cleared: dict[str, Any] = {limit: None}
            _use(replace(rule, **cleared))
        else:
            _use(rule.with_limit(limit, value / scale.factor, bands.lowest_first))

    st.number_input(
        f"{label} ({scale.suffix})" if scale.suffix else label,
        value=None,
        min_value=scale.limits[0],
        max_value=scale.limits[1],
        step=1.0,
        format="%.4g",
        help="The medium band lies between the two limits.",
        **bind(f"band_{limit}", scale.factor * float(getattr(bands, limit)), store),
    )
