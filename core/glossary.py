"""The terms that a clinician meets, as `glossary.toml` explains them."""

import tomllib
from pathlib import Path

TOPICS: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)
GLOSSARY = {term: meaning for terms in TOPICS.values() for term, meaning in terms.items()}


def explained(*terms: str) -> str:
    """Markdown, with a paragraph for each term."""
    return "\n\n".join(f"**{term}.** {GLOSSARY[term]}" for term in terms)
