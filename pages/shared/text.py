"""Users' text stays text. Streamlit reads labels, alerts, captions and options as Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji, icons and bare addresses are found after escapes are undone, so they are split instead.
_SHORTCODE_OR_ADDRESS = re.compile(r"(:(?=[\w/+-]+:|//)|www(?=\.)|@)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def escape_markdown(text: object) -> str:
    """Markdown that shows `text` as it stands, on one line."""
    split = _SHORTCODE_OR_ADDRESS.sub(rf"\1{_WORD_JOINER}", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", split)
