"""A model's metrics: those that a clinician asks for first, and the others beneath."""

from collections.abc import Mapping

import streamlit as st

from wardlight.core.glossary import explained
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS

LEADING = (
    "sensitivity", "specificity", "ppv", "precision", "npv", "auroc", "c_index",
    "under_triage", "over_triage", "orc", "rmse", "mae", "r2",
)  # fmt: skip
# A flag's precision is its positive predictive value.
_SAME_AS, _LABELS = {"precision": "ppv"}, {"ppv": "PPV (precision)"}
_INTERVAL = "95% interval"


def show_metrics(metrics: Mapping[str, Estimate], key: str = "metrics") -> None:
    names = [name for name in metrics if _SAME_AS.get(name) not in metrics]
    with st.container(key=key, gap="xsmall"):
        with st.container(horizontal=True, gap="medium"):
            for name in filter(names.__contains__, LEADING):
                metric = METRICS[name]
                st.metric(
                    _LABELS.get(name, metric.label),
                    metric.format(metrics[name].value),
                    delta_description=metric.interval(metrics[name]),
                    help=explained(metric.label, _INTERVAL),
                    width="content",
                )
        if others := {METRICS[name]: metrics[name] for name in names if name not in LEADING}:
            st.caption(
                " · ".join(f"{m.label} {with_interval(m, found)}" for m, found in others.items()),
                help=explained(*(metric.label for metric in others), _INTERVAL),
                width="content",
            )
