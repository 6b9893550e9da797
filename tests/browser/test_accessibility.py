"""axe-core's WCAG rules on every page, in both themes."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.driver import choose, click, go_to, open_step

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}


def violations(page):
    page.mouse.move(0, 0)
    found = Axe().run(page, options=WCAG | {"resultTypes": ["violations"]}).response["violations"]
    return [
        f"{rule['id']}: {node['html'][:200]} {node['failureSummary']}"
        for rule in found
        for node in rule["nodes"]
    ]


def views(page):
    """Walks the dashboard, naming each view once it is drawn."""
    yield "Model"
    click(page, "The model", "tab")
    yield "The model"
    go_to(page, "Cohort")
    open_step(page, 4)
    yield "Cohort"
    go_to(page, "Features")
    yield "Features"
    go_to(page, "Model")
    click(page, "Pin for Compare")
    go_to(page, "Compare")
    choose(page, "compare_source", "Only those pinned")
    click(page, "Run 1 model")
    yield "Compare"
    go_to(page, "Triage")
    yield "Triage"
    click(page, "Try the example's new patients")
    yield "List"
    for tab in ("One patient", "Model card"):
        click(page, tab, "tab")
        yield tab
    for title in ("Report", "Learn"):
        go_to(page, title)
        yield title


@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_no_page_breaks_a_rule(visit, dark):
    page = visit(dark=dark)
    found = [f"{view}: {fault}" for view in views(page) for fault in violations(page)]
    assert not found, "\n".join(found)


def test_the_check_sees_faint_text(visit):
    page = visit()
    page.add_style_tag(content=".st-key-overall p { color: #ddd }")
    assert any(fault.startswith("color-contrast") for fault in violations(page))
