"""The one error that users see."""


class WardlightError(ValueError):
    """Bad input or an impossible request. The message names the cause and, if any, the remedy."""
