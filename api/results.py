"""Results for Python: tables as DataFrames, and figures as Plotly's."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import msgspec
import pandas as pd

from wardlight.api.calls import python_call
from wardlight.api.options import as_keywords
from wardlight.core.errors import WardlightError
from wardlight.core.intake.sentence import UNCONFIRMED

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from wardlight.core.equation.description import Description
    from wardlight.core.report.section import ReportSection


class Result:
    """An answer in a sentence, with its figures and its table, as in the report."""

    def __init__(self, section: Callable[[], "ReportSection"]) -> None:
        self._make_section = section

    @cached_property
    @python_call()
    def _section(self) -> "ReportSection":
        return self._make_section()

    @property
    def summary(self) -> str:
        """The answer, in a sentence or two."""
        return self._section.sentence

    @property
    def method(self) -> str:
        """How it was worked out."""
        return self._section.method

    @property
    def table(self) -> pd.DataFrame | None:
        """The table that the report prints, if there is one. Its cells are text."""
        return None if self._section.table is None else self._section.table.copy()

    @property
    def tables(self) -> list[pd.DataFrame]:
        """That table, and any that follows it."""
        return [each.copy() for each in self._section.tables]

    @property
    @python_call()
    def figures(self) -> "dict[str, Figure]":
        """Every Plotly figure, by its caption. Each is a copy, which you may restyle."""
        return {each.caption: type(each.figure)(each.figure) for each in self._section.panels}

    def figure(self, name: str) -> "Figure":
        """One of the `figures`.

        Parameters
        ----------
        name : str
            Any part of its caption, in either case.

        Examples
        --------
        >>> analysis.evaluate("logistic").figure("ROC").write_html("roc.html")
        """
        figures = self.figures
        for caption, figure in figures.items():
            if name.casefold() in caption.casefold():
                return figure
        raise WardlightError(f"No figure is called {name!r}. There are: {'; '.join(figures)}.")

    def __repr__(self) -> str:
        return f"<{self._section.title}. {self.summary}>"


class Performance(Result):
    """How well a model predicts patients that it has not learnt from.

    Attributes
    ----------
    question : str
        What was predicted, for whom and when, in one sentence.
    metrics : DataFrame
        A row for each metric, with its `value` and its 95% interval from `low` to `high`.
    threshold : float or None
        The risk from which patients are flagged. None for a continuous outcome.
    confusion : Series, DataFrame or None
        The counts `tp`, `fp`, `fn` and `tn` at that threshold. For levels or classes, a row for
        each true one and a column for each that was given.
    by_class : DataFrame or None
        For several classes, a row for each and a column for each metric. `to_dict` has intervals.
    predictive_values : DataFrame or None
        `ppv`, `npv`, `lr_positive` and `lr_negative` with their intervals, for each event flagged.
    overall : str or None
        The whole verdict in one sentence. None for a test on another cohort.
    verdict : DataFrame
        Whether to trust it: a `status`, a `headline` and a `sentence` for each topic.
    notes : list of str
        All that qualifies these figures.
    predictions : DataFrame
        The `outcome`, and the `risk` or `prediction`, of each row that was tested.
    """

    def __init__(
        self,
        facts: Mapping[str, Any],
        predictions: pd.DataFrame,
        section: Callable[[], "ReportSection"],
    ) -> None:
        super().__init__(section)
        self._facts = facts
        plain = self.to_dict()
        self.question: str = facts["question"]
        self.metrics = pd.DataFrame(plain["metrics"], index=["value", "low", "high"]).T
        self.threshold: float | None = plain["threshold"]
        self.confusion = facts["confusion"] and facts["confusion"].table()
        by_class = {
            name: {key: estimate.value for key, estimate in metrics.items()}
            for name, metrics in facts.get("by_class", {}).items()
        }
        self.by_class = pd.DataFrame(by_class).T if by_class else None
        values = {
            (event, name): estimate
            for event, estimates in plain["predictive_values"].items()
            for name, estimate in estimates.items()
        }
        self.predictive_values = pd.DataFrame(values).T if values else None
        self.overall: str | None = facts.get("overall")
        self.verdict = pd.DataFrame(plain["verdict"]).set_index("topic")
        self.notes: list[str] = [note.worded(as_keywords) for note in facts["notes"]]
        self.predictions = predictions

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`. An undefined number is NaN."""
        plain: dict[str, Any] = msgspec.to_builtins(self._facts, enc_hook=lambda x: x.tolist())
        return plain

    def __repr__(self) -> str:
        headlines = (f"{headline}." for headline in self.verdict["headline"])
        verdict = "\n".join(filter(None, (self.overall, *headlines)))
        caution = f"{self.notes[0]}\n" if UNCONFIRMED in self._facts["notes"] else ""
        return (
            f"{caution}{self.question}\n"
            f"Tested on {self._facts['patients']:,} patients.\n"
            f"{self.metrics.to_string(float_format='{:.3f}'.format)}\n{verdict}\n"
            f"Read the {len(self.notes)} notes in `.notes` too."
        )


def described(description: "Description") -> dict[str, Result]:
    from wardlight.core.report.model_sections import model_sections  # Plotly is slow to load

    return by_title(model_sections(description))


def by_title(sections: "Iterable[ReportSection]") -> dict[str, Result]:
    return {each.title: Result(partial(copy, each)) for each in sections}


def comparison_table(facts: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each model, best first, and then for each rival."""
    rows = {}
    for each in (*facts["models"], *facts["rivals"]):
        row = {"model": each["name"], "clearly_behind": each["clearly_behind"]}
        for name, estimate in each["metrics"].items():
            row |= {
                name: estimate.value,
                f"{name}_low": estimate.low,
                f"{name}_high": estimate.high,
            }
        rows[each["label"]] = row | {"settings": each["settings"], "seconds": each["seconds"]}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("label")
    failed = [f"{each['label']} failed. {each['reason']}" for each in facts["failed"]]
    table.attrs["question"] = facts["question"]
    table.attrs["summary"] = " ".join(facts["summary"])
    table.attrs["practice"] = facts["practice"]
    table.attrs["notes"] = [*(note.worded(as_keywords) for note in facts["notes"]), *failed]
    return table
