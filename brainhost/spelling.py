"""Words for messages: suggestions for misspelt names, and plurals."""

import difflib
import heapq
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

_MOST_LISTED = 12
_MOST_CONSIDERED = 2000
_MOST_COMPARED = 50
_LONGEST_COMPARED = 64


def nearest_name(name: str, known: Iterable[str], *, likeness: float = 0.6) -> str | None:
    """It takes little time, however many or long the names are."""
    return _nearest(name[:_LONGEST_COMPARED].casefold(), tuple(islice(known, _MOST_CONSIDERED)), likeness)


@lru_cache(maxsize=256)  # a shared definition repeats its mistake for every use
def _nearest(folded: str, known: tuple[str, ...], likeness: float) -> str | None:
    by_folded = {choice[:_LONGEST_COMPARED].casefold(): choice for choice in known}
    pairs = {folded[start : start + 2] for start in range(len(folded))}
    # Comparing is slow, so only the names that share the most pairs of letters are compared.
    likely = heapq.nlargest(
        _MOST_COMPARED, by_folded, key=lambda choice: sum(map(choice.__contains__, pairs))
    )
    return next((by_folded[each] for each in difflib.get_close_matches(folded, likely, 1, likeness)), None)


def suggest(name: str, known: Iterable[str], *, or_list: bool = True) -> str:
    """The end of a message: the nearest name, or else the choices if they are few."""
    choices = dict.fromkeys(islice(known, _MOST_CONSIDERED))
    if nearest := nearest_name(name, choices):
        return f"; did you mean '{nearest}'?"
    if or_list and 0 < len(choices) <= _MOST_LISTED:
        return f"; the choices are {', '.join(choices)}"
    return ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
