"""Takes those whose `health` has run out off the stage, and brings them back under the same id."""

import numpy as np

from brainhost.mock.stage import Ids, Stage


class Casualties:
    def __init__(self, stage: Stage, ids: Ids, return_seconds: float) -> None:
        self._stage = stage
        self._ids = ids
        self._return_seconds = return_seconds
        self._seconds_away = np.zeros(len(ids))

    def remove_fallen(self) -> Ids:
        stage, ids = self._stage, self._ids
        fallen = ids[stage.present[ids] & (stage["health"][ids] <= 0)]
        stage.present[fallen] = False
        return fallen

    def bring_back(self, seconds: float) -> Ids:
        """Let time pass. Those who return have full health, and the caller places them."""
        stage = self._stage
        self._seconds_away = np.where(stage.present[self._ids], 0, self._seconds_away + seconds)
        back = self._ids[self._seconds_away >= self._return_seconds]
        stage.present[back] = True
        stage["health"][back] = 100
        return back
