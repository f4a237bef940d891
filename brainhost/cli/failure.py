"""How a command ends when its user must mend something."""


class Failure(Exception):
    """Printed as one line on stderr, with exit status 1."""
