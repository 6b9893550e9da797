"""A simulated ward of 40 beds over 30 days. No row is a real person.

Its patients arrive like those of the simulated cohort, and a bed is filled as soon as it is free.
The laboratory changes creatinine's unit on day 12, and the odds of death rise from day 20.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from wardlight.data.simulated import EVENT, OUTCOME, PATIENT, simulated_cohort

BEDS, DAYS = 40, 30
UNIT_CHANGES, DEATHS_RISE = 12, 20
CREATININE, PER_MG = "Creatinine (µmol/L)", 88.4
FATE, DIED, ENDED = "Outcome", "Died", "Outcome date"
_FIRST_LIST = datetime(2025, 3, 1, 8)
_RISE = 5.0
_SATURATION = "Oxygen saturation (%)"
# Each day, as a share of the value on admission, in a patient who is getting worse.
_WORSENING = {"CRP (mg/L)": 0.18, "Respiratory rate (/min)": 0.04, "Lymphocytes (10⁹/L)": -0.08}


def _with_fate(patients: pd.DataFrame, odds: float | np.ndarray, seed: int) -> pd.DataFrame:
    logit = (
        -2.2
        + 0.04 * (patients["Age (years)"] - 50)
        + 0.5 * np.log(patients["CRP (mg/L)"].fillna(20).clip(lower=1) / 20)
        + 0.08 * (96 - patients[_SATURATION])
        + 0.8 * np.log(patients[CREATININE].fillna(70) / 70)
    )
    died = np.random.default_rng([seed, 1]).logistic(size=len(patients)) < logit + np.log(odds)
    return patients.assign(**{FATE: np.where(died, DIED, "Survived")})


def earlier_patients(count: int = 2000, seed: int = 0) -> pd.DataFrame:
    """A cohort from before the month, from which to learn who dies."""
    return _with_fate(simulated_cohort(count, seed), 1.0, seed).drop(columns=OUTCOME)


@dataclass(frozen=True)
class SimulatedMonth:
    seed: int = 7

    @cached_property
    def stays(self) -> pd.DataFrame:
        """Findings on admission, both outcomes, the `Bed`, and the `first` and `last` day."""
        count, random = BEDS * DAYS, np.random.default_rng([self.seed, 2])
        arrivals = simulated_cohort(count, self.seed)
        arrivals[PATIENT] = arrivals[PATIENT].str.replace("SIM-", "SIM-STAY-")
        fates = [_with_fate(arrivals, odds, self.seed)[FATE] for odds in (1.0, _RISE)]
        free, stays = np.ones(BEDS, dtype=int), list[tuple[object, ...]]()
        while (day := int(free.min())) <= DAYS:
            bed, fate = int(free.argmin()), fates[day >= DEATHS_RISE][len(stays)]
            # Deaths come sooner than discharges, as they often do.
            free[bed] += 1 + random.poisson(1.5 if fate == DIED else 3.5)
            stays.append((fate, bed + 1, day, free[bed] - 1))
        return arrivals.join(
            pd.DataFrame(stays, columns=[FATE, "Bed", "first", "last"]), how="inner"
        )

    @staticmethod
    def made(day: int) -> datetime:
        return _FIRST_LIST + timedelta(days=day - 1)

    def day(self, day: int) -> pd.DataFrame:
        """That morning's patients, by bed."""
        stays = self.stays
        here = stays[(stays["first"] <= day) & (day <= stays["last"])].sort_values("Bed")
        is_worsening = (here[OUTCOME] == EVENT) | (here[FATE] == DIED)
        course = (day - here["first"]) * np.where(is_worsening, 1, -0.6)
        ward = here.drop(columns=[OUTCOME, FATE, "first", "last", "Bed"])
        ward.insert(1, "Bed", here["Bed"])
        for name, step in _WORSENING.items():
            ward[name] = (ward[name] * np.exp(step * course)).round(2 if step < 0 else 0)
        ward[_SATURATION] = (ward[_SATURATION] - course).clip(60, 100).round()
        if day >= UNIT_CHANGES:
            ward[CREATININE] = (ward[CREATININE] / PER_MG).round(2)
            ward = ward.rename(columns={CREATININE: "Creatinine"})
        return ward.reset_index(drop=True)

    def outcomes(self, day: int) -> pd.DataFrame:
        """As known at the end of that day, so blank for those who are still on the ward."""
        stays = self.stays[self.stays["first"] <= day]
        dates = [self.made(last).date().isoformat() for last in stays["last"]]
        known = stays[[OUTCOME, FATE]].assign(**{ENDED: dates}).where(stays["last"] <= day)
        return pd.concat([stays[PATIENT], known], axis=1)
