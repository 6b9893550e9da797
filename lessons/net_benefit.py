"""A threshold is a price for false alarms, and net benefit is what is left after paying it."""

from functools import cache

from wardlight.core.figures.performance import decision_curves
from wardlight.core.figures.theme import EVENT, MAIN, figure, upright
from wardlight.core.phrases import counted
from wardlight.core.validation.benefit_finding import net_benefit_finding
from wardlight.core.validation.confusion import Confusion
from wardlight.core.validation.predictions import Predictions
from wardlight.lessons.parts.admissions import admissions, regression, tried
from wardlight.lessons.parts.cohorts import named
from wardlight.lessons.parts.drawing import axis, columns_of
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Control, Lesson, Readout, View, slider

PATIENTS = 2000
MODELS = {"good": "A good model", "age": "Age alone", "high": "Risks far too high"}
# Each is a round number of false alarms for one death.
THRESHOLDS = (0.02, 0.04, 0.05, 0.1, 0.2, 0.25, 0.4, 0.5)


@cache
def _held_out(model: str) -> Predictions:
    training, ward = admissions(5000, 1, frailer=2.5 * (model == "high")), admissions(PATIENTS, 2)
    if model == "age":
        training, ward = named(training, "Age"), named(ward, "Age")
    return tried(regression(training), ward)


def answer(threshold: float, model: str) -> Answer:
    ward = _held_out(model)
    flagged, price = ward.predicted >= threshold, (1 - threshold) / threshold
    counts = Confusion.of(ward, flagged)
    found = [counts.tp, counts.tp + counts.fn]
    cost = [counts.fp / price, (counts.fp + counts.tn) / price]
    of_model, of_all = (
        100 * (gain - loss) / PATIENTS for gain, loss in zip(found, cost, strict=True)
    )
    choices = ["Treat the flagged", "Treat all"]
    balance = figure(
        [
            columns_of(choices, found, "Deaths found", MAIN, ",.0f"),
            columns_of(choices, cost, f"False alarms ÷ {price:g}", EVENT, ",.0f"),
        ],
        x=axis(""),
        y=axis("Patients"),
        height=HEIGHT,
    )
    curves = decision_curves({"Treat the flagged": ward}, HEIGHT)
    curves.update_layout(shapes=[upright(threshold, "solid")], xaxis_range=[0, 0.6])
    ticks = (0, 5, 10, 15, 20)
    curves.update_yaxes(
        title_text="Net benefit per 100", tickvals=[tick / 100 for tick in ticks], ticktext=ticks
    )
    rival, lead = "treating all" if of_all > 0 else "treating none", of_model - max(of_all, 0)
    verdict = net_benefit_finding(ward, flagged, threshold)
    how = "about the same as" if abs(lead) < 0.1 else "better than" if lead > 0 else "worse than"
    if lead >= 0.1 and verdict.status != "good":
        how = "not clearly better than"
    meaning = "Net benefit: deaths found per 100 patients, after paying for the false alarms."
    return Answer(
        f"At {threshold:.0%}, you accept {price:g} false alarm{'s' * (price > 1)} to find one "
        f"patient who would die. The model finds {counts.tp:.0f} of the {found[1]:.0f}, with "
        f"{counted(int(counts.fp), 'false alarm')}. At your price, that is {how} {rival}.",
        {
            "Net benefit per 100: the model": Readout.of(of_model, "z.1f", meaning),
            "Treating all": Readout.of(of_all, "z.1f", meaning),
            "Treating none": Readout.of(0, ".1f", "Nobody is found, and there is no false alarm."),
        },
        (View({"Gain and cost: the gap is the net benefit": balance, "Every threshold": curves}),),
        f"{PATIENTS:,} simulated patients whom the model had not seen. The Model page's verdict "
        f"would be “{verdict.headline}”.",
    )


LESSON = Lesson(
    2,
    "Net benefit",
    "Is acting on the model better than doing without it?",
    "A threshold sets a price. To act at a risk of 10% is to accept nine false alarms for one "
    "patient found. Net benefit is the patients found, less the false alarms at that price.",
    (
        slider(
            "threshold",
            "Treat at a risk of",
            "Choose it by the harm of a miss against the harm of a needless treatment.",
            THRESHOLDS,
            0.2,
            ".0%",
        ),
        Control(
            "model",
            "Model",
            "The last learnt from much frailer patients. It ranks well, but overstates every risk.",
            MODELS,
            "good",
        ),
    ),
    "Go down to 2%: how much does the model add? Then, at 40%, try risks that are far too high.",
    r"\text{net benefit}=\frac{\text{found}}{n}-\frac{\text{false alarms}}{n}\cdot\frac{t}{1-t}",
    "n is the number of patients and t the threshold. Treating none always scores 0.",
    answer,
    track="clinical",
)
