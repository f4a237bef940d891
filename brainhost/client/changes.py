"""What a tick hands to the game."""

from dataclasses import dataclass, field
from typing import Any

from brainhost.client.runs import Run


@dataclass(frozen=True)
class Notice:
    """A message for the developer, from the host or the client. `level` is info, warning or error."""

    level: str
    code: str
    message: str


@dataclass
class Changes:
    """All that happened since the last `tick` or `step`. Apply `stopped` first, then `started`."""

    stopped: list[Run] = field(default_factory=list)
    started: list[Run] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    explanations: dict[int, dict[str, Any]] = field(default_factory=dict)
