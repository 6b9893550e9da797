"""A fitted model, for Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from wardlight.api.calls import python_call
from wardlight.api.matching import BandOptions, MatchingOptions, later_file
from wardlight.api.options import Data, FilePath, read_keywords
from wardlight.api.reading import files_of, paths_among, refuse_to_overwrite
from wardlight.api.results import Performance, Result, described
from wardlight.api.routine import RoutineOptions, daily_list
from wardlight.api.rows import Rows
from wardlight.api.scores import BesideOptions
from wardlight.core.analysis.dictionaries import of_external, triage_notes
from wardlight.core.analysis.later import LaterFile
from wardlight.core.equation.description import Description
from wardlight.core.storage import model_file
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.triage.matching.matched_file import needed_columns
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.verdict_item import overall


class TriageOptions(MatchingOptions, BandOptions, BesideOptions, RoutineOptions, total=False):
    pass


class Model:
    """A model fitted to a whole cohort. `Analysis.fit` and `wardlight.load` give one."""

    def __init__(self, saved: SavedModel, sources: Sequence[FilePath] = ()) -> None:
        self._saved, self._sources = saved, sources

    @property
    def question(self) -> str:
        """What it answers, in one sentence."""
        return descriptions.question(self._saved)

    @property
    def overall(self) -> str:
        """The verdict on its card, in one sentence."""
        return overall(self._saved.card.verdict)[1]

    @property
    def verdict(self) -> pd.DataFrame:
        """From its card: a `status`, a `headline` and a `sentence` for each topic."""
        return pd.DataFrame(self._saved.card.verdict).set_index("topic")

    @property
    def columns(self) -> list[str]:
        """The columns that it predicts from."""
        return list(needed_columns(self._saved))

    @python_call()
    def equation(self) -> pd.DataFrame:
        """As `Analysis.equation`, with any recalibration and without the intervals.

        Examples
        --------
        >>> coefficients = analysis.fit("logistic").equation()[["term", "coefficient"]]
        """
        return Description.of(self._saved).table()

    @python_call()
    def describe(self) -> dict[str, Result]:
        """As `Analysis.describe`, without the intervals.

        Examples
        --------
        >>> titles = list(model.describe())
        """
        return described(Description.of(self._saved))

    @python_call()
    def triage(
        self,
        data: Data,
        *,
        explain: bool = False,
        per_patient: bool = False,
        **options: Unpack[TriageOptions],
    ) -> pd.DataFrame:
        """Rank patients, as `wardlight triage` does.

        Parameters
        ----------
        data : DataFrame or path
            The patients to rank.
        explain : bool
            Add each patient's three weightiest findings.
        per_patient : bool
            Give one line where a patient's rows are reduced to one.
        **options
            The bands, such as `capacity=4`; the columns that differ from the cohort's, such as
            `map={"crp": "CRP"}`; a bedside `score` to show too; and how to read the data.
            For the ward's routine: `since=[yesterday]`, `add="P41"`,
            `enter={"P41": {"crp": 140}}` and `overrule={"P7": {"high": "new confusion"}}`.

        Returns
        -------
        DataFrame
            `row`, `risk` or `prediction`, `band` and `flags`, then the data's own columns, under
            the data's own index. Those to assess by hand come first and have no risk; the rest
            follow by urgency. `.attrs["notes"]` holds the sentences that the command prints.
            `since` adds `previous_risk`, `change` and `since`, and `.attrs["gone"]`.

        Examples
        --------
        >>> ranked = model.triage(today, capacity=3)
        >>> int((ranked["band"] == "high").sum())
        3
        """
        given = read_keywords(options, TriageOptions)
        triage, since = daily_list(self._saved, data, given)
        rows = Rows.of(data).in_(triage.ward.patients.table)
        table = rows.triage(triage, explain, per_patient, since)
        table.attrs["notes"] = triage_notes(triage) + (since.notes() if since else [])
        if since:
            table.attrs["gone"] = since.gone["patient"].tolist()
        return table

    @python_call()
    def validate(self, data: Data, **options: Unpack[MatchingOptions]) -> Performance:
        """Test the model, unchanged, on another cohort, as `wardlight validate` does.

        Parameters
        ----------
        data : DataFrame or path
            Other patients, with their outcomes.
        **options
            The columns that differ from the cohort's, and how to read the data.

        Examples
        --------
        >>> auroc = model.validate(other).metrics.loc["auroc", "value"]
        """
        given = read_keywords(options, MatchingOptions)
        return external_performance(later_file(self._saved, data, given), data)

    @python_call()
    def recalibrate(self, data: Data, **options: Unpack[MatchingOptions]) -> "Model":
        """A copy whose predictions are corrected to suit another cohort.

        Parameters
        ----------
        data, **options
            As for `validate`.

        Examples
        --------
        >>> model.recalibrate(other).save("other_ward.wardlight")
        """
        given = read_keywords(options, MatchingOptions)
        saved = later_file(self._saved, data, given).recalibration().get().saved
        return Model(saved, (*self._sources, *paths_among(*files_of(data, given))))

    @python_call()
    def save(self, path: FilePath, *, include_patient_rows: bool = False) -> None:
        """Write the model file, which the Triage page and the commands open too.

        Parameters
        ----------
        path : path
        include_patient_rows : bool
            Allow saving a model that holds patients' values, as a kernel model does.

        Examples
        --------
        >>> model.save("ward.wardlight")
        """
        refuse_to_overwrite(self._sources, [path])
        model_file.write(Path(path), self._saved, include_patient_rows)

    @python_call()
    def save_card(self, path: FilePath) -> None:
        """Write the card of the model "points", as one HTML page to print.

        Parameters
        ----------
        path : path

        Examples
        --------
        >>> analysis.fit("points", items=5).save_card("card.html")
        """
        from wardlight.core.report.printed_card import printed_card  # Plotly is slow to load

        refuse_to_overwrite(self._sources, [path])
        write_atomically(Path(path), printed_card(self._saved))

    def __repr__(self) -> str:
        saved = self._saved
        return (
            f"<Model {saved.recipe.model!r} of {saved.outcome.name}: {len(self.columns)} columns>"
        )


def external_performance(later: LaterFile, data: Data) -> Performance:
    from wardlight.core.report.external_sections import external_section  # Plotly is slow to load

    external = later.validation().get()
    patients = external.ward.patients
    assert patients.y is not None
    rows = patients.first_rows[~np.isnan(patients.y)]
    predictions = (
        Rows.of(data)
        .in_(patients.table)
        .predictions(external.predictions, rows, external.saved.card.threshold)
    )
    return Performance(of_external(external), predictions, lambda: external_section(external))
