"""What a game must provide to run on the mock engine."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from brainhost.mock.actions import Action
from brainhost.mock.stage import Stage


class Scenario(ABC):
    stage: Stage
    actions: Mapping[str, Action]  # by the name of the run
    glyphs: Mapping[str, str]  # by kind: its character on the map
    vitals: tuple[str, ...]  # the fields to show beside an agent's score table

    @abstractmethod
    def drift(self, seconds: float) -> None:
        """Make what happens whatever anyone decides: needs grow, clocks run, the fallen return."""

    @abstractmethod
    def status(self) -> str:
        """The state of the game, in a few words."""

    def colour(self, entity: int) -> str | None:
        """An entity's own colour. Without one, an agent takes the colour of what it does."""
        return None
