from wardlight.api.options import as_flags


def offers(flags):
    """A check for `pytest.raises`: a command would name these flags."""
    return lambda error: flags in error.worded(as_flags)
