"""A finished comparison: the ranking, the curves and the confusion matrices."""

from collections.abc import Callable, Sequence

import streamlit as st

from wardlight.core.dataset import Outcome
from wardlight.core.figures import performance, regression
from wardlight.core.figures.comparison import forest_plot
from wardlight.core.figures.theme import SERIES
from wardlight.core.recipe import Recipe
from wardlight.core.report.views import view_of
from wardlight.core.validation.comparison import Comparison, RankedResult
from wardlight.core.validation.leaderboard import Row, leaderboard
from wardlight.pages.compare.runs import TABLE_ROW_HEIGHT
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.frame import page
from wardlight.pages.shared.layout import bind_view, in_view
from wardlight.pages.shared.state import change, current, visitor
from wardlight.pages.shared.text import escape_markdown

FIRST_CURVES = 4
MOST_CURVES = len(SERIES) - 1
CURVE_HEIGHT = 330
ACROSS = 4


def views_for(outcome: Outcome) -> dict[str, Callable[[Comparison], None]]:
    tabs = {
        "curves": ("ROC and decision curves", _show_curves),
        "matrices": ("Confusion matrices", _show_matrices),
        "fits": ("Predicted against true", _show_fits),
    }
    return {"Ranking": _show_ranking} | dict(tabs[name] for name in view_of(outcome).comparisons)


def table_that_opens(rows: list[Row], recipes: Sequence[Recipe | None], key: str) -> None:
    """Each row that has a recipe gets a button, which takes it to the Model page."""
    opens = st.column_config.ButtonColumn(
        "", key=f"{key}_click", width=64, pinned=True, help="Open it on the Model page."
    )
    st.dataframe(
        [{"Open": recipe and "Open"} | row for row, recipe in zip(rows, recipes, strict=True)],
        column_config={"Open": opens},
        hide_index=True,
        height="content",
        row_height=TABLE_ROW_HEIGHT,
        placeholder="",
        key=key,
    )
    click = st.session_state.get(f"{key}_click")
    if click and (recipe := recipes[click.row]):
        _open(recipe)


def offer_leader(comparison: Comparison) -> None:
    help = "It becomes the model of the Model, Triage and Report pages."
    if st.button("Open the leader", key="open_leader", size="small", help=help):
        _open(comparison.best.evaluation.recipe)


def _open(recipe: Recipe) -> None:
    change(lambda now: now.with_recipe(recipe))
    st.switch_page(page("model"))


def _show_ranking(comparison: Comparison) -> None:
    chart(forest_plot(comparison), "forest")
    st.caption(
        "Lines are 95% intervals. On the right, each model meets the best on the same patients: "
        "a line that reaches 0 is no proven loss. Models are ranked by squared error"
        f"{view_of(comparison.best.evaluation.held_out.outcome).ranking_caveat}."
    )
    recipes = [None if each.is_rival else each.evaluation.recipe for each in comparison.ranking]
    table_that_opens(leaderboard(comparison, current().threshold), recipes, "leaderboard")


def _show_curves(comparison: Comparison) -> None:
    by_label = {each.label: each.evaluation for each in comparison.ranking}
    rivals = [each.label for each in comparison.ranking if each.is_rival][: MOST_CURVES - 1]
    leaders = comparison.models[: min(FIRST_CURVES, MOST_CURVES - len(rivals))]
    usual = [*(each.label for each in leaders), *rivals]
    shown = [name for name in visitor().view.get("overlaid", ()) if name in by_label] or usual
    st.multiselect(
        "Models to overlay",
        list(by_label),
        max_selections=MOST_CURVES,
        help="As many as there are colours that can be told apart.",
        **bind_view("overlaid", shown),
    )
    risks = {name: by_label[name].held_out for name in shown}
    kind = comparison.best.evaluation.held_out.outcome.type
    if splits := [name for name, p in kind.by_split(risks[shown[0]]).items() if p.y.std()]:
        # A ROC curve and a decision curve each need a question with a yes or a no.
        split = in_view(splits, "compared_split")
        st.selectbox("For finding", splits, **bind_view("compared_split", split))
        risks = {name: kind.by_split(each)[split] for name, each in risks.items()}
    left, right = st.columns(2)
    left.caption("ROC: higher and further left is better")
    right.caption("Decision curve: at your threshold, the highest line does the most good")
    with left:
        chart(performance.roc_curves(risks, CURVE_HEIGHT), "compare_roc")
    with right:
        chart(performance.decision_curves(risks, CURVE_HEIGHT), "compare_decision")


def _show_matrices(comparison: Comparison) -> None:
    threshold = current().threshold

    def draw(ranked_result: RankedResult, key: str) -> None:
        evaluation = ranked_result.evaluation
        view = view_of(evaluation.held_out.outcome)
        panel = view.matrix(evaluation.confusion(threshold), evaluation.cut(threshold), 200)
        st.caption(panel.caption)
        chart(panel.figure, key)

    _show_grid(comparison, draw)


def _show_fits(comparison: Comparison) -> None:
    _show_grid(
        comparison,
        lambda each, key: chart(
            regression.predicted_against_true(each.evaluation.held_out, 220), key
        ),
    )


def _show_grid(comparison: Comparison, draw: Callable[[RankedResult, str], None]) -> None:
    """One figure for each model, best first, under a name that opens it."""
    for first in range(0, len(comparison.ranking), ACROSS):
        row = comparison.ranking[first : first + ACROSS]
        for place, (column, each) in enumerate(zip(st.columns(ACROSS), row, strict=False), first):
            with column.container(gap=None):
                if st.button(
                    escape_markdown(each.label),
                    key=f"open_compared_{place}",
                    type="tertiary",
                    help=None if each.is_rival else "Open it on the Model page.",
                    disabled=each.is_rival,
                ):
                    _open(each.evaluation.recipe)
                draw(each, f"compared_{place}")
