"""One student's lesson, on a simulated file of their own."""

import time
from dataclasses import dataclass

from tests.browser.wire import WireVisitor
from wardlight.data.simulated import EVENT, OUTCOME, PATIENT, simulated_cohort


@dataclass
class Visit:
    metrics: dict
    triage_list: bytes
    received: bytes
    seconds: float


def marker(number):
    return f"student{number:03}x"


def marked_file(number, patients, seed):
    frame = simulated_cohort(patients, seed)
    frame[PATIENT] = [f"{marker(number)}{row}" for row in range(patients)]
    return frame.rename(columns={frame.columns[1]: f"{marker(number)} age"}).to_csv(index=False)


def open_cohort(visitor, content):
    visitor.go_to("cohort")
    visitor.upload("upload", "simulated.csv", content)
    visitor.click("step_3")
    visitor.choose("outcome", OUTCOME)
    visitor.choose("event", EVENT)
    visitor.click("next_step")
    visitor.click("confirm")


def attend(url, number, patients=80):
    cohort = marked_file(number, patients, seed=number).encode()
    ward = marked_file(number, 30, seed=1000 + number).encode()
    started = time.perf_counter()
    with WireVisitor(url) as visitor:
        open_cohort(visitor, cohort)
        visitor.go_to("")
        visitor.choose("model", "Support vector machine")
        metrics = visitor.metrics()
        visitor.go_to("triage")
        visitor.upload("ward_file", "ward.csv", ward)
        triage_list = visitor.download("list_csv")
    return Visit(metrics, triage_list, b"".join(visitor.received), time.perf_counter() - started)
