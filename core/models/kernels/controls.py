"""What the three kernel models' catalogue entries have in common."""

from wardlight.core.models.entry import Hyperparameter, Preset

WIDTHS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 50, 100, 500)

SPREAD = Hyperparameter(
    "spread",
    "Spread",
    "How far one patient's influence reaches: small memorises, large smooths everything out.",
    None,
    steps=WIDTHS,
)


def spread_presets(title: str, large: float, **settings: int) -> tuple[Preset, ...]:
    """The severity paper's three spreads, which differ between its networks only in the largest."""
    return tuple(
        Preset(
            f"{title}, {size} spread ({spread:g})",
            "severity",
            {"spread": spread, **settings},
            "range",
        )
        for size, spread in (("normal", 1.0), ("small", 0.5), ("large", large))
    )
