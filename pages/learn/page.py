"""How do these methods work, and how do they mislead?"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from wardlight.core.analysis.derived import Watcher
from wardlight.core.intake.cohort import Cohort
from wardlight.core.work import Progress
from wardlight.lessons import all_lessons, lessons_of
from wardlight.lessons.parts.lesson import TRACKS, Answer, Control, Lesson, Track, Values, View
from wardlight.lessons.parts.worksheet import worksheet
from wardlight.pages.learn.cohort import choose_cohort
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.binding import bind, bind_value
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.frame import say_in_use, say_next
from wardlight.pages.shared.jobs import wait_for
from wardlight.pages.shared.layout import open_tab
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown

# The old picture stays up this long, which is kinder to an audience than a flashing bar.
PATIENCE_SECONDS = 1.0
CONTROLS_IN_VIEW = 2
# Plotly draws a film's Play, Pause and Step as shapes, which the keyboard would pass by.
FILM_KEYS = """<script>
window.filmKeys ??= (event) => {
    for (const button of document.querySelectorAll(".updatemenu-button")) {
        button.setAttribute("tabindex", "0");
        button.setAttribute("role", "button");
    }
    if (["Enter", " "].includes(event.key) && event.target.matches(".updatemenu-button")) {
        event.preventDefault();
        event.target.dispatchEvent(new MouseEvent("click"));
    }
};
document.addEventListener("keydown", window.filmKeys, true);
</script>"""


@dataclass
class Place:
    """The open lesson and each lesson's settings. The address bar mirrors them."""

    name: str = field(default_factory=lambda: next(iter(all_lessons())))
    settings: dict[str, Values] = field(default_factory=dict)
    link: dict[str, str] | None = field(default_factory=dict)  # None once a control has moved on

    @property
    def values(self) -> Values:
        return self.values_of(self.name)

    def values_of(self, name: str) -> Values:
        return self.settings.setdefault(name, all_lessons()[name].values_from({}))

    def open(self, name: str) -> None:
        self.name, self.link = name, None

    def start(self, track: Track) -> None:
        self.open(next(iter(lessons_of(track))))

    def change(self, name: str, key: str, value: Any) -> None:
        self.settings[name][key], self.link = value, None

    def keep_in_step_with_link(self) -> None:
        asked = st.query_params.to_dict()
        if self.link not in (None, asked) and asked.get("lesson") in all_lessons():
            self.name = asked["lesson"]
            self.settings[self.name] = all_lessons()[self.name].values_from(asked)
        link = {"lesson": self.name} | all_lessons()[self.name].link_for(self.values)
        if link != asked:
            st.query_params.from_dict(link)
        self.link = link


def show() -> None:
    say_in_use("Lessons bring their own patients. Your cohort and model stay as they are.")
    place = visitor().page_state(Place)
    place.keep_in_step_with_link()
    lesson, values = all_lessons()[place.name], dict(place.values)
    side, stage = st.columns([1, 3.1], gap="medium")
    with side.container(key="lesson_side"):
        with st.container(key="lesson_way", gap="xsmall"):
            _show_way(place, lesson.track)
        st.write(lesson.text)
        _show_controls(place, lesson.shown(values))
        chosen = choose_cohort(values["cohort"], lesson.stand_in) if lesson.stand_in else None
        st.markdown(f"**Try this.** {lesson.try_this}")

    cohort = chosen.cohort if chosen else None
    wanted = current().cache.derive(_answer, place.name, values, cohort, Watcher.PROGRESS, keep=0)
    # A rerun has a slot of its own, so that a look at another lesson does not lose it.
    job = visitor().jobs.start(f"learn/{place.name if chosen else ''}", wanted)
    with stage:
        st.subheader(lesson.question, anchor=False)
        with st.container(gap="xsmall"):
            if answer := wait_for(job, "Fitting", patience=0 if chosen else PATIENCE_SECONDS):
                _show_answer(place.name, answer, chosen.note if chosen else "")
        _show_equation(lesson)
    for name, later in lessons_of(lesson.track).items():
        if later.number == lesson.number + 1:
            link = {"lesson": name} | later.link_for(place.values_of(name))
            say_next(f"Lesson {later.number}, {later.title}", link)


def _show_way(place: Place, track: Track) -> None:
    """The track follows from the lesson, so a link need not name it."""
    names = list(lessons_of(track))
    st.radio(
        "Track",
        list(TRACKS),
        format_func=TRACKS.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        **bind("track", track, place.start),
    )
    st.selectbox(
        "Lesson",
        names,
        format_func=lambda name: f"{all_lessons()[name].number}. {all_lessons()[name].title}",
        label_visibility="collapsed",
        **bind("lesson", place.name, place.open),
    )
    with st.container(horizontal=True, gap="xsmall"):
        for label, step in (("Previous", -1), ("Next", 1)):
            to = names.index(place.name) + step
            st.button(
                label,
                key=f"lesson_{label.lower()}",
                disabled=not 0 <= to < len(names),
                on_click=place.open,
                args=(names[to % len(names)],),
            )
        download(
            "Worksheet",
            partial(worksheet, track),
            f"worksheet-{track}.html",
            key="worksheet",
            help="This track's questions, to open in a browser and print.",
        )


def _answer(name: str, values: Values, cohort: Cohort | None, progress: Progress) -> Answer:
    given = {"cohort": cohort, "progress": progress} if cohort else {}
    return all_lessons()[name].answer(**values | given)


def _show_controls(place: Place, controls: list[Control]) -> None:
    for control in controls[:CONTROLS_IN_VIEW]:
        _show_control(place, control)
    if folded := controls[CONTROLS_IN_VIEW:]:
        with st.container(key="more_controls").expander(
            f"More: {', '.join(control.label for control in folded)}"
        ):
            for control in folded:
                _show_control(place, control)


def _show_control(place: Place, control: Control) -> None:
    store = partial(place.change, place.name, control.key)
    binding = bind_value if control.kind in ("slider", "switch") else bind
    bound = binding(f"{place.name}_{control.key}", place.values[control.key], store)
    if control.kind == "switch":
        st.toggle(control.label, help=control.help, **bound)
        return
    widget: Any = st.select_slider if control.kind == "slider" else st.selectbox
    wording = control.options.__getitem__
    widget(control.label, list(control.options), format_func=wording, help=control.help, **bound)


def _show_answer(name: str, answer: Answer, note: str) -> None:
    st.container(key="lesson_answer").markdown(f"**{escape_markdown(answer.sentence)}**")
    with st.container(horizontal=True, key="readouts", gap="medium"):
        for label, readout in answer.readouts.items():
            st.metric(label, readout.text, help=readout.help, width="content")
    if len(answer.views) == 1:
        _show_view(name, answer.views[0])
    else:
        views = {view.title: view for view in answer.views}
        title, tab = open_tab(list(views), f"{name}_view")
        with tab, st.container(gap="xsmall"):
            _show_view(f"{name}_{list(views).index(title)}", views[title])
    st.container(key="ran_on").caption(escape_markdown(f"{note} Ran on: {answer.ran_on}"))


def _show_view(key: str, view: View) -> None:
    if view.table is not None:
        st.dataframe(view.table, hide_index=True, row_height=28)
    if view.note:
        st.caption(escape_markdown(view.note))
    widths = view.widths or [1] * len(view.figures)
    for index, (caption, figure) in enumerate(view.figures.items()):
        if index % len(widths) == 0:
            row = st.columns(widths)
        with row[index % len(widths)].container(gap=None):
            st.markdown(escape_markdown(caption))
            if figure.frames:
                st.html(FILM_KEYS, unsafe_allow_javascript=True)
            chart(figure, f"{key}_chart_{index}")


def _show_equation(lesson: Lesson) -> None:
    with st.expander("The equation"):
        st.latex(lesson.equation)
        st.write(lesson.symbols)
