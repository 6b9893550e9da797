"""The monthly check's false alarms in a year, and how soon it notices doubled odds. Simulated."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from benchmarks.harness import print_markdown
from wardlight.core.audit import sequential

TARGET = 0.05
CHECKS = np.linspace(0, 365, 13)[1:].round()
CHANGE = 182


def year(random: np.random.Generator, a_day: float, odds: float = 1.0) -> tuple[float, float, bool]:
    """The day of the first check with an alarm, and the patients from the change to the alarm.

    Last, whether a plain 5% test of the outcomes known at each check ever gave an alarm.
    """
    day = np.sort(random.integers(365, size=random.poisson(365 * a_day)))
    logit = random.normal(-2.2, 1.2, len(day))
    risk = expit(logit)
    died = random.random(len(day)) < expit(logit + np.log(odds) * (day >= CHANGE))
    known_on = day + random.exponential(np.where(died, 3, 8))  # deaths are known sooner
    plain = False
    for check in CHECKS:
        if not (listed := day < check).any():
            continue
        known = known_on < check
        variance = (risk * (1 - risk))[known].sum()
        plain |= bool(abs((died - risk)[known].sum()) > 1.96 * variance**0.5)
        observed = np.where(known, died, np.nan)[listed]
        if alarm := sequential.first_alarm(day[listed], risk[listed], observed):
            return check, ((day >= CHANGE) & (day <= alarm[0])).sum(), plain
    return np.inf, np.inf, plain


def amounts_year(random: np.random.Generator, a_month: int) -> bool:
    """Errors as skewed as a length of stay."""
    errors = random.lognormal(0, 0.7, 12 * a_month) - np.exp(0.7**2 / 2)
    return any(sequential.is_biased(errors[: month * a_month]) for month in range(1, 13))


def rows(years: int = 2000) -> Iterator[dict[str, str]]:
    random = np.random.default_rng(0)
    for a_day in (1, 3, 8, 40):
        steady = np.array([year(random, a_day) for _ in range(years)])
        doubled = np.array([year(random, a_day, 2) for _ in range(years // 4)])
        day, patients = np.median(doubled[doubled[:, 0] > CHANGE, :2], axis=0)
        amounts = np.mean([amounts_year(random, 30 * a_day) for _ in range(years)])
        yield {
            "New patients a day": str(a_day),
            f"False alarms (target: under {TARGET:.0%})": f"{np.isfinite(steady[:, 0]).mean():.1%}",
            "For an amount": f"{amounts:.1%}",
            "By a plain test": f"{steady[:, 2].mean():.0%}",
            "Median checks to notice doubled odds": f"{(day - CHANGE) / 30.4:.0f}".replace(
                "inf", "over 6"
            ),
            "Median patients": f"{patients:.0f}".replace("inf", "–"),
        }


if __name__ == "__main__":
    table = list(rows())
    print_markdown("A year of monthly checks", table[0], (row.values() for row in table))
