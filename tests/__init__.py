"""A regular package, so that no `tests` which a library installs can stand in its place."""
