"""A cohort and the question asked of it, for Python."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, Unpack

import pandas as pd

from wardlight.api import method
from wardlight.api.bundle import bundle_of, held_out_predictions
from wardlight.api.calls import python_call
from wardlight.api.cohort import CohortOptions
from wardlight.api.matching import MatchingOptions, later_file
from wardlight.api.method import LineupOptions, MethodOptions, ModelOptions
from wardlight.api.model import Model, external_performance
from wardlight.api.options import Data, FilePath, Given, as_keywords, declared, read_keywords
from wardlight.api.reading import ReadingOptions, files_of, paths_among, refuse_to_overwrite
from wardlight.api.relief import ReliefOptions
from wardlight.api.report import report_file
from wardlight.api.results import Performance, Result, by_title, comparison_table, described
from wardlight.api.rivals import RivalOptions, with_rivals
from wardlight.api.rows import Rows
from wardlight.api.scores import ScoreOptions
from wardlight.core.analysis import analysis as core
from wardlight.core.analysis import dictionaries
from wardlight.core.analysis.choices import Work
from wardlight.core.intake.direction import require_worse
from wardlight.core.intake.measurements import measurements
from wardlight.core.intake.screening import changed_cells
from wardlight.core.storage import analysis_file
from wardlight.core.storage.atomic import write_atomically

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class AnalysisOptions(ReadingOptions, CohortOptions, MethodOptions, ModelOptions, total=False):
    pass


class Analysis:
    """A cohort, what to predict in it, and how. It gives the same numbers as the pages.

    What a method is given holds for that call only. The analysis remembers which models were tried
    and which checks were run, since the report must tell of them.

    Parameters
    ----------
    data : DataFrame or path
        The patient table.
    outcome : str
        The column to predict.
    **options
        Those of `wardlight train`, with `_` for `-`. A repeatable one takes a value or a list, or a
        dictionary in place of COLUMN=VALUE.

    Examples
    --------
    >>> analysis = wardlight.Analysis(cohort, outcome="died", event="1", exclude=["los"])
    >>> analysis.predictors
    ['age', 'sex', 'crp', 'spo2']
    """

    _last_compared: core.Analysis | None = None
    _said: Given = MappingProxyType({})  # of bedside scores, which a later call may name

    def __init__(self, data: Data, outcome: str, **options: Unpack[AnalysisOptions]) -> None:
        with python_call():
            given = {"outcome": str(outcome), "model": method.DEFAULT_MODEL}
            given |= read_keywords(options, AnalysisOptions)
            self._core = method.with_model(method.analysis_of(data, given), given)
            self._said = {name: given[name] for name in declared(ScoreOptions) if name in given}
            self._rows = Rows.of(data)
            self._sources = paths_among(*files_of(data, given))

    @classmethod
    def _reopened(cls, opened: core.Analysis, data: Sequence[Data]) -> Self:
        analysis = cls.__new__(cls)
        analysis._core, analysis._sources = opened, paths_among(*data)
        analysis._rows = Rows.among(data, opened.files.cohort.content)
        return analysis

    @property
    def question(self) -> str:
        """Who is predicted for, when, what, and from which columns, in one sentence."""
        return self._core.cohort.question

    @property
    def predictors(self) -> list[str]:
        """The columns that models learn from."""
        return [feature.name for feature in self._core.cohort.sample.features]

    @property
    def set_aside(self) -> dict[str, str]:
        """Each column that is not a predictor, with the reason."""
        return dict(self._core.cohort.set_aside)

    @property
    def measurements(self) -> pd.DataFrame:
        """What each column measures, its unit and its possible range.

        The options `measure` and `range` correct it.
        """
        return measurements(self._core.file_table)

    @property
    def changed_values(self) -> pd.DataFrame:
        """Each cell that was impossible or in another unit. `Row` counts from 1."""
        return changed_cells(self._core.file_table)

    @property
    def notes(self) -> list[str]:
        """What was decided about the patients and the columns, and what looks doubtful."""
        return [note.worded(as_keywords) for note in self._core.cohort.notes]

    @python_call()
    def rank(self, **options: Unpack[ReliefOptions]) -> "pd.Series[float]":
        """Each predictor's Relief weight, highest first, as `wardlight rank` gives.

        Parameters
        ----------
        **options
            `relief`, `neighbours` and `seed`.

        Examples
        --------
        >>> weights = analysis.rank(relief="classic", neighbours=10)
        """
        analysis = method.with_method(self._core, read_keywords(options, ReliefOptions))
        ranking = dictionaries.of_ranking(analysis.cohort, analysis.relief_weights().get())
        weights = pd.Series(ranking["weights"], name="weight")
        weights.attrs.update(
            question=ranking["question"],
            notes=[note.worded(as_keywords) for note in ranking["notes"]],
        )
        return weights

    @python_call()
    def evaluate(self, model: str | None = None, **options: Any) -> Performance:
        """Test a model on held-out patients, as `wardlight train` does.

        Parameters
        ----------
        model : str, optional
            Such as "logistic" or "svm". By default it is the analysis's own, which is
            "recommended" unless you named another.
        **options
            The model's settings, such as `kernel="rbf"`, and any options of the method, such as
            `features=6`, `folds=5` or `sensitivity=0.9`.

        Examples
        --------
        >>> result = analysis.evaluate("svm", kernel="rbf")
        >>> list(result.metrics.loc["auroc"].index)
        ['value', 'low', 'high']
        """
        analysis = self._tried(model, options)
        predictions = held_out_predictions(analysis, self._rows)
        facts = dictionaries.of_evaluation(analysis)
        return Performance(facts, predictions, lambda: analysis.report().get().performance)

    @python_call()
    def compare(self, models: str | Iterable[str] | None = None, **options: Any) -> pd.DataFrame:
        """Run several models on the same folds, as `wardlight compare` does.

        Parameters
        ----------
        models : list of str, optional
            Each a name, with any settings, as in "svm:kernel=linear,C=3". By default, all of them.
        **options
            `rival`, a column that holds current practice or a bedside score such as "news2", with
            its `assume` and `code`, its `cut_off` as in "level<=2", and `probability`;
            `settings="papers"`; and any options of the method.

        Returns
        -------
        DataFrame
            A row for each model, best first, then one for each rival. `.attrs["summary"]` says
            whether the best is clearly so, and `.attrs["notes"]` names any model that failed.
            `.attrs["practice"]` sets the best against each rival, as `against_practice` does.

        Examples
        --------
        >>> table = analysis.compare(["logistic", "svm:kernel=linear"], rival="crp")
        >>> aurocs = table[["auroc", "auroc_low", "auroc_high"]]
        """
        return comparison_table(dictionaries.of_comparison(self._compared(models, options)))

    @python_call()
    def against_practice(
        self, rival: str | Iterable[str], model: str | None = None, **options: Any
    ) -> dict[str, Result]:
        """Practice, the model and both together, on the same patients. It goes into the report.

        Parameters
        ----------
        rival : str or list of str
            A column that holds current practice, or a bedside score such as "news2".
        model, **options
            As for `evaluate`; and `cut_off`, `probability`, `assume` and `code`, as for `compare`.

        Examples
        --------
        >>> parts = analysis.against_practice("crp", "logistic", cut_off="crp>=100")
        >>> table = parts["Against current practice: crp"].table
        """
        from wardlight.core.report.practice_sections import practice_sections  # Plotly is slow

        own = {name: options.pop(name, None) for name in declared(RivalOptions, ScoreOptions)}
        given = {**self._said} | read_keywords(own | {"rival": rival}, RivalOptions, ScoreOptions)
        analysis = with_rivals(self._tried(model, options).with_(rival_uses={}), given)
        tests = analysis.practice().get()
        self._last_compared = analysis
        return by_title(practice_sections(tests))

    @python_call()
    def comparison_figure(
        self, models: str | Iterable[str] | None = None, **options: Any
    ) -> "Figure":
        """The Compare page's figure. No model is fitted twice.

        Parameters
        ----------
        models, **options
            As for `compare`.

        Examples
        --------
        >>> figure = analysis.comparison_figure(["logistic", "svm:kernel=linear"])
        """
        from wardlight.core.figures.comparison import forest_plot  # Plotly is slow to load

        return forest_plot(dictionaries.finished_comparison(self._compared(models, options)))

    @python_call()
    def check(self, name: str, model: str | None = None, *, by: str = "", **options: Any) -> Result:
        """Run a further check. It goes into the report on the same model.

        Parameters
        ----------
        name : str
            "learning-curve", "subgroups", "sites", "stability", "importance", "missing-data" or
            "relief-stability".
        by : str
            The column to group by, for "subgroups" and "sites".
        model, **options
            As for `evaluate`.

        Examples
        --------
        >>> table = analysis.check("subgroups", "logistic", by="sex").table
        """
        analysis = self._tried(model, options)
        request = analysis.check_request(name, by)
        section = dictionaries.check_section(analysis, analysis.check(request))
        self._remember(analysis.recording(Work(checks=(request,))))
        return Result(lambda: section)

    @python_call()
    def equation(self, model: str | None = None, **options: Any) -> pd.DataFrame:
        """A regression fitted to the whole cohort, as `wardlight train --equation` writes it.

        Parameters
        ----------
        model, **options
            As for `evaluate`. `penalty=0` gives the ordinary regression.

        Examples
        --------
        >>> terms = analysis.equation("logistic", penalty=0).set_index("term")
        >>> odds_ratios = terms[["compared", "ratio", "low", "high"]]
        """
        return self._chosen(model, options).description().get().table()

    @python_call()
    def describe(self, model: str | None = None, **options: Any) -> dict[str, Result]:
        """What a model is, as the tab "The model" shows it: each part by its title.

        Parameters
        ----------
        model, **options
            As for `evaluate`.

        Examples
        --------
        >>> figures = analysis.describe("additive")["Nomogram"].figures
        """
        return described(self._chosen(model, options).description().get())

    @python_call()
    def details(self, model: str | None = None, **options: Any) -> dict[str, Result]:
        """What a reviewer asks for, as the tab "For reviewers" shows it: each part by its title.

        Parameters
        ----------
        model, **options
            As for `evaluate`.

        Examples
        --------
        >>> table = analysis.details("logistic")["Predictive values by threshold"].table
        """
        return by_title(self._tried(model, options).details().get())

    @python_call()
    def validate(self, data: Data, model: str | None = None, **options: Any) -> Performance:
        """Fit a model, and test it on another cohort. That cohort goes into the report.

        Parameters
        ----------
        data : DataFrame or path
            Other patients, with their outcomes.
        model, **options
            As for `evaluate`, and any options of `Model.validate`.

        Examples
        --------
        >>> verdict = analysis.validate(other, "logistic").verdict
        """
        matching = {name: options.pop(name) for name in declared(MatchingOptions).keys() & options}
        analysis = self._tried(model, options)
        saved = analysis.saved_model().get()
        matched = later_file(saved, data, read_keywords(matching, MatchingOptions))

        def beside(analysis: core.Analysis) -> core.Analysis:
            return analysis.with_later("external", matched.source).with_(external=matched.choices)

        later = beside(analysis).later("external")
        assert later is not None
        result = external_performance(later, data)
        self._core, self._sources = beside(self._core), (*self._sources, *paths_among(data))
        return result

    @python_call()
    def fit(self, model: str | None = None, **options: Any) -> Model:
        """Fit a model to the whole cohort, ready for triage. A continuous outcome needs `worse`.

        Parameters
        ----------
        model, **options
            As for `evaluate`. It is evaluated first, since its bands come from held-out patients.

        Examples
        --------
        >>> model = analysis.fit("logistic", sensitivity=0.9)
        """
        require_worse(self._core.cohort.sample.outcome)
        return Model(self._tried(model, options).saved_model().get(), self._sources)

    @python_call()
    def report(self, path: FilePath, model: str | None = None, **options: Any) -> None:
        """Write the report on a model, as one HTML file that names no patient.

        Parameters
        ----------
        path : path
        model, **options
            As for `evaluate`.

        Examples
        --------
        >>> analysis.report("report.html", "logistic")
        """
        refuse_to_overwrite(self._sources, [path])
        write_atomically(Path(path), report_file(self._tried(model, options)))

    @python_call()
    def bundle(self, path: FilePath, model: str | None = None, **options: Any) -> None:
        """Write a zip to submit: the report, its Word file, figures, equation and analysis file.

        It holds no patient's row. It warns if there is no browser to draw the figures.

        Parameters
        ----------
        path : path
        model, **options
            As for `evaluate`.

        Examples
        --------
        >>> analysis.bundle("submission.zip", "logistic")
        """
        refuse_to_overwrite(self._sources, [path])
        made = bundle_of(self._tried(model, options))
        write_atomically(Path(path), made.content)
        if made.caution:
            warnings.warn(made.caution, stacklevel=3)

    @python_call()
    def save(
        self,
        path: FilePath,
        model: str | None = None,
        *,
        include_patient_rows: bool = False,
        **options: Any,
    ) -> None:
        """Write the analysis file, for `wardlight.load`, `wardlight rerun` or the pages' Open.

        Parameters
        ----------
        path : path
        model, **options
            As for `evaluate`: the model that it opens with.
        include_patient_rows : bool
            Put the data in the file too.

        Examples
        --------
        >>> analysis.save("ward.wardlight-analysis", "logistic")
        """
        refuse_to_overwrite(self._sources, [path])
        analysis_file.write(Path(path), self._chosen(model, options), include_patient_rows)

    def _chosen(self, model: str | None, options: dict[str, Any]) -> core.Analysis:
        """A keyword that is no option is one of the model's settings."""
        known = declared(MethodOptions, ModelOptions)
        settings = {name: value for name, value in options.items() if name not in known}
        own = {name: value for name, value in options.items() if name in known}
        own |= {"model": model, "set": [own.get("set") or (), method.as_settings(settings)]}
        given = read_keywords(own, MethodOptions, ModelOptions)
        analysis = method.with_model(method.with_method(self._core, given), given)
        if last := self._last_compared:
            # The report and the analysis file tell of the last comparison, as it was asked for.
            analysis = analysis.with_pinned(*last.pinned)
            for column in last.choices.cohort.derived:
                analysis = analysis.with_rival_column(column)
            analysis = analysis.with_(lineup=last.choices.lineup, rivals=last.choices.rivals)
            analysis = analysis.with_(rival_uses=last.choices.rival_uses)
        return analysis

    def _tried(self, model: str | None, options: dict[str, Any]) -> core.Analysis:
        analysis = self._chosen(model, options)
        analysis.evaluation().get()
        return self._remember(analysis.recording(Work(tried=(analysis.recipe,))))

    def _compared(self, models: Any, options: dict[str, Any]) -> core.Analysis:
        named = {} if models is None else {"model": models}
        given = {**self._said}
        given |= read_keywords(options | named, MethodOptions, LineupOptions, ScoreOptions)
        analysis = method.with_lineup(method.with_method(self._core, given), given)
        self._last_compared = self._remember(analysis.comparing())
        return self._last_compared

    def _remember(self, analysis: core.Analysis) -> core.Analysis:
        self._core = self._core.with_(work=analysis.choices.work)
        return analysis

    def __repr__(self) -> str:
        sample = self._core.cohort.sample
        return (
            f"<Analysis of {sample.outcome.name}: {sample.patient_count:,} patients, "
            f"{len(sample.features):,} predictors>"
        )
