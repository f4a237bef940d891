"""Carries out the leaves that the host has started, all the agents of one action at a time."""

from collections.abc import Mapping

import numpy as np

from brainhost.client import Changes, Run
from brainhost.mock.actions import VISIT, Action
from brainhost.mock.stage import Floats, Ids, Stage


class Performer:
    def __init__(self, stage: Stage, actions: Mapping[str, Action]) -> None:
        self.runs: dict[int, Run] = {}  # by agent
        self._stage = stage
        self._actions = actions
        self._codes: dict[str, int] = {}
        self._doing = np.zeros(len(stage), int)  # a value of `_codes`, or 0
        self._target: Ids = np.zeros(len(stage), np.int64)
        self._seconds_in_place = np.zeros(len(stage))

    def apply(self, changes: Changes) -> None:
        for run in changes.stopped:
            if self.runs.get(run.agent) is run:
                del self.runs[run.agent]
                self._doing[run.agent] = 0
        for run in changes.started:
            if run.leaf:
                self.runs[run.agent] = run
                self._doing[run.agent] = self._codes.setdefault(run.name, len(self._codes) + 1)
                self._target[run.agent] = run.target
                self._seconds_in_place[run.agent] = 0

    def perform(self, seconds: float) -> tuple[Floats, Ids]:
        """Return for every entity the velocity that it wants, and the target that it is busy with, or 0."""
        wanted = np.zeros((len(self._stage), 2))
        busy_with = np.zeros(len(self._stage), np.int64)
        for action in self._actions.values():
            if action.tag:
                self._stage.tagged(action.tag)[:] = False
        for name, code in self._codes.items():
            agents = np.flatnonzero((self._doing == code) & self._stage.present)
            if len(agents):
                action = self._actions.get(name, VISIT)
                wanted[agents], in_place = action.motion(self._stage, agents, self._target[agents])
                if len(agents := agents[in_place]):
                    busy_with[agents] = self._target[agents]
                    self._work(action, agents, seconds)
        return wanted, busy_with

    def _work(self, action: Action, agents: Ids, seconds: float) -> None:
        if action.possible:
            possible = action.possible(agents, self._target[agents])
            for run in self._end(agents[~possible]):
                run.fail()
            agents = agents[possible]
        if action.tag:
            self._stage.tagged(action.tag)[agents] = True
        if action.during:
            action.during(agents, self._target[agents], seconds)
        self._seconds_in_place[agents] += seconds
        finished = agents[self._seconds_in_place[agents] >= action.seconds - 1e-9]
        if action.finish and len(finished):
            action.finish(finished, self._target[finished])
        for run in self._end(finished):
            run.done()

    def _end(self, agents: Ids) -> list[Run]:
        self._doing[agents] = 0
        return [self.runs[agent] for agent in agents.tolist()]
