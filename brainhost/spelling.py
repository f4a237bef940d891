"""Suggestions for misspelt names."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 12


def suggest(name: str, known: Iterable[str], *, or_list: bool = True) -> str:
    """The end of a message: the nearest name, or else the choices if they are few."""
    by_folded = {choice.casefold(): choice for choice in known}
    if nearest := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"; did you mean '{by_folded[nearest[0]]}'?"
    if or_list and 0 < len(by_folded) <= _MOST_LISTED:
        return f"; the choices are {', '.join(by_folded.values())}"
    return ""
