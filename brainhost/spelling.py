"""Suggestions for misspelt names."""

import difflib
import heapq
from collections.abc import Iterable

_MOST_LISTED = 12
_MOST_COMPARED = 50


def suggest(name: str, known: Iterable[str], *, or_list: bool = True) -> str:
    """The end of a message: the nearest name, or else the choices if they are few."""
    by_folded = {choice.casefold(): choice for choice in known}
    folded = name.casefold()
    pairs = {folded[start : start + 2] for start in range(len(folded))}
    # Comparing is slow, so only the names that share the most pairs of letters are compared.
    likely = heapq.nlargest(
        _MOST_COMPARED, by_folded, key=lambda choice: sum(map(choice.__contains__, pairs))
    )
    if nearest := difflib.get_close_matches(folded, likely, n=1):
        return f"; did you mean '{by_folded[nearest[0]]}'?"
    if or_list and 0 < len(by_folded) <= _MOST_LISTED:
        return f"; the choices are {', '.join(by_folded.values())}"
    return ""
