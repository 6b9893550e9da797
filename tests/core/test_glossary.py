import ast
from pathlib import Path

from wardlight.core.glossary import GLOSSARY, TOPICS

ROOT = Path(__file__).parents[2]
OPENING = """# Glossary

The dashboard's help uses these same words.

<!-- Made from core/glossary.toml. Edit that, delete this page, and run its test. -->"""


def test_the_manual_has_the_glossary_as_it_is_declared():
    parts = [OPENING]
    for topic, terms in TOPICS.items():
        parts += [f"## {topic}", *(f"### {term}\n\n{meaning}" for term, meaning in terms.items())]
    text, page = "\n\n".join(parts) + "\n", ROOT / "docs" / "glossary.md"
    was_there = page.exists()
    if not was_there:
        page.write_text(text, encoding="utf-8")
    assert was_there, "docs/glossary.md has now been made. Commit it."
    assert page.read_text(encoding="utf-8") == text, "Delete docs/glossary.md, and run this again."


def test_no_term_is_explained_twice():
    assert len(GLOSSARY) == sum(map(len, TOPICS.values()))


def test_every_term_that_a_page_asks_for_is_there():
    asked = {
        argument.value
        for path in (ROOT / "pages").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "explained"
        for argument in node.args
        if isinstance(argument, ast.Constant)
    }
    assert asked
    assert asked <= GLOSSARY.keys()
