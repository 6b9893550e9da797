"""The catalogue's conversions against chemistry and definitions, and its headings and units."""

import re

import pytest

from wardlight.core.clinical.catalogue import catalogue
from wardlight.core.clinical.headings import recognise
from wardlight.core.clinical.units import convert, parse_unit

ATOMIC_WEIGHTS = {"H": 1.008, "C": 12.011, "N": 14.007, "O": 15.999, "P": 30.974}
ATOMIC_WEIGHTS |= {"Mg": 24.305, "Ca": 40.078}
# What is weighed for each mole. BUN is urea's nitrogen, and triglycerides count as triolein.
FORMULAS = {
    "creatinine": "C4H7N3O",
    "glucose": "C6H12O6",
    "urea": "CH4N2O",
    "bun": "N2",
    "uric_acid": "C5H4N4O3",
    "bilirubin": "C33H36N4O6",
    "direct_bilirubin": "C33H36N4O6",
    "cholesterol": "C27H46O",
    "hdl": "C27H46O",
    "ldl": "C27H46O",
    "triglycerides": "C57H104O6",
    "lactate": "C3H6O3",
    "calcium": "Ca",
    "magnesium": "Mg",
    "phosphate": "P",
}
# Grams a mole. Haemoglobin is counted by its four haems, of 64,458 together.
PROTEINS = {"haemoglobin": 64458 / 4, "bnp": 3464, "nt_probnp": 8457}


def changed(name, value, source, target):
    measurement = catalogue()[name]
    return convert(value, measurement.unit(source), measurement.unit(target))


def molar_mass(formula):
    atoms = re.findall(r"([A-Z][a-z]?)(\d*)", formula)
    return sum(ATOMIC_WEIGHTS[atom] * int(count or 1) for atom, count in atoms)


def test_every_conversion_between_mass_and_moles_follows_the_molar_mass():
    masses = {name: molar_mass(formula) for name, formula in FORMULAS.items()} | PROTEINS
    both = {name for name, each in catalogue().items() if each.unit("g/L") and each.unit("mol/L")}
    assert both == set(masses)
    for name, mass in masses.items():
        assert changed(name, 1.0, "mol/L", "g/L") == pytest.approx(mass, rel=5e-4), name


def test_units_of_one_kind_differ_by_their_prefixes_alone():
    for each in catalogue().values():
        sizes = {}
        for unit in (*each.units, *each.rare):
            assert parse_unit(unit.name) or not unit.name, unit
            for kind, size in parse_unit(unit.name).items():
                first = sizes.setdefault(kind, unit.factor / size)
                assert unit.factor / size == pytest.approx(first), (each.name, unit)


@pytest.mark.parametrize(
    ("name", "value", "source", "expected", "target"),
    [
        ("temperature", 212, "°F", 100, "°C"),
        ("temperature", 37, "C", 98.6, "deg F"),
        ("weight", 1, "lbs", 453.59237, "g"),
        ("height", 100, "inches", 2.54, "m"),
        ("pao2", 760, "mm Hg", 101.325, "kPa"),
        ("age", 1, "yr", 365.25, "days"),
        ("age", 18, "mo", 1.5, "y"),
        ("alt", 1, "ukat/l", 60, "IU/L"),
        ("calcium", 5, "mEq/L", 2.5, "mmol/L"),
        ("platelets", 250, "G/L", 250_000, "/mm³"),
        ("white_cells", 7, "x10^3/uL", 7, "10*9/L"),
        ("white_cells", 7, "K/mcL", 7, "/nl"),
        ("red_cells", 4.5, "M/uL", 4.5, "T/L"),
        ("crp", 5, "mg%", 50, "µg/mL"),
        ("d_dimer", 0.5, "ug/mL FEU", 500, "µg/L"),
        ("hba1c", 53, "mmol/mol", 7, "%"),
    ],
)
def test_other_conversions_and_spellings(name, value, source, expected, target):
    assert changed(name, value, source, target) == pytest.approx(expected, rel=1e-4)


def test_each_entry_is_found_by_its_names_and_its_usual_values_are_possible():
    for each in catalogue().values():
        assert each.possible[0] <= each.usual[0] < each.usual[1] <= each.possible[1]
        assert catalogue()[each.quantity].units[:1] == each.units[:1]
        for name in (*each.names, *each.ambiguous):
            assert each in [found.measurement for found in recognise(name)], name


@pytest.mark.parametrize(
    ("heading", "name", "unit"),
    [
        ("Serum_Creatinine", "creatinine", None),
        ("creatinine_umol_L", "creatinine", "µmol/L"),
        ("Creatinine (ľmol/L)", "creatinine", "µmol/L"),
        ("Creatinine [Âµmol/l]", "creatinine", "µmol/L"),
        ("crp_mgdl", "crp", "mg/dL"),
        ("CRP day 3", "crp", None),
        ("TempF", "temperature", "°F"),
        ("Age in months", "age", "months"),
        ("(%)lymphocyte", "lymphocyte_share", "%"),
        ("LYM#", "lymphocytes", None),
        ("Lactate dehydrogenase (LDH)", "ldh", None),
        ("SpO₂", "spo2", None),
    ],
)
def test_a_heading_gives_its_measurement_and_any_unit(heading, name, unit):
    (found,) = recognise(heading)
    assert (found.measurement.name, found.unit and found.unit.name) == (name, unit)


def test_a_heading_that_only_contains_a_name_means_nothing():
    headings = (
        "Stage|Cholinesterase|Sodium (urine)|urine creatinine|Creatinine clearance|log_crp|"
        "delta SBP|BUN/Creatinine|INR > 1.2|AgeScore|CA125|Ca 125|Vitamin K|Pulse pressure|"
        "Birth weight|Gestational age|Sodium (g)|Interleukin 8|PCT|Ionised calcium||()"
    )
    assert [heading for heading in headings.split("|") if recognise(heading)] == []
