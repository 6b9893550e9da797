"""A points card as one page to print."""

from wardlight.core.equation.description import Description
from wardlight.core.errors import WardlightError
from wardlight.core.report.points_sections import card_sections
from wardlight.core.report.render import TEMPLATES
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.verdict_item import SIGNS


def printed_card(saved: SavedModel) -> bytes:
    """It will be read far from the report, so it says where it came from and how it fared."""
    description = Description.of(saved)
    if description.card is None:
        raise WardlightError("Only the model 'points' has a card to print.")
    page = TEMPLATES.get_template("printed_card.html").render(
        saved=saved,
        sections=card_sections(description.card, description.on_new_categories),
        warnings=descriptions.warnings(saved),
        about=[descriptions.question(saved), *descriptions.provenance(saved)],
        signs=SIGNS,
    )
    return page.encode()
