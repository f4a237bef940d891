"""What can be checked in an expression that no decision uses, and so has no agent or target."""

import ast
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter

from brainhost.expressions.calls import CALLED_NAMES
from brainhost.expressions.checker import RESERVED
from brainhost.expressions.history import BARE_HISTORY
from brainhost.expressions.parsing import Expression
from brainhost.expressions.scope import Declarations
from brainhost.spelling import suggest

_BUILT_IN = {*CALLED_NAMES, *RESERVED, *BARE_HISTORY, "time", "any", "x", "y", "z"}


def _names_in(expression: Expression) -> Iterator[tuple[int, str]]:
    for node in ast.walk(expression.root):
        if isinstance(node, ast.Name | ast.Attribute):
            yield expression.offset_of(node), expression.name_in(node)


def unknown_names(
    expression: Expression, declarations: Declarations, brains_names: Collection[str]
) -> Iterator[tuple[int, str]]:
    """An offset and a message for each name that means nothing anywhere in the library."""
    known: list[Collection[str]] = [
        *(declarations.readable_names, declarations.world, declarations.kinds, declarations.relations),
        *(declarations.grids, declarations.maps, brains_names, _BUILT_IN),
    ]
    unknown = [found for found in _names_in(expression) if not any(found[1] in names for names in known)]
    for offset, name in unknown:
        choices = sorted(choice for names in known for choice in names)
        yield offset, f"unknown name '{name}'{suggest(name, choices, or_list=False)}"


def cycle_among(inputs: Collection[str], declarations: Declarations) -> list[str]:
    """Inputs that each use the next, from one back to itself; or none."""
    uses = {
        name: [expression.name_in(node) for node in ast.walk(expression.root) if isinstance(node, ast.Name)]
        for name in inputs
        if (expression := declarations.inputs[name])
    }
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []
