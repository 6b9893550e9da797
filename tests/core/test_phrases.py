import pytest

from wardlight.core.phrases import percent_of


@pytest.mark.parametrize(
    ("count", "text"), [(0, "0%"), (1, "<1%"), (230, "50%"), (459, ">99%"), (460, "100%")]
)
def test_a_few_patients_are_not_rounded_away(count, text):
    assert percent_of(count, 460) == text
