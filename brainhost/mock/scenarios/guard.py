"""Guards walk their rounds, and a thief comes for the vaults. The brains' senses say who notices what."""

import numpy as np

from brainhost.mock.actions import Action, go_to, stand
from brainhost.mock.batch import Batch
from brainhost.mock.casualties import Casualties
from brainhost.mock.scenario import Scenario
from brainhost.mock.stage import Event, Ids, Mask, Stage

_GUARDS = ("Abel", "Bo", "Cora", "Dirk")
# Each vault has a front door, and a gap at the back for the thief.
_WEST_VAULT = ((8, 14, 20, 14), (8, 28, 20, 28), (8, 14, 8, 20), (20, 14, 20, 18), (20, 24, 20, 28))
_EAST_VAULT = ((62, 14, 74, 14), (62, 28, 74, 28), (74, 22, 74, 28), (62, 14, 62, 18), (62, 24, 62, 28))
_ARMORY = ((30, 16, 38, 16), (30, 26, 38, 26), (30, 16, 30, 26))
_YARD = ((12, 0, 12, 6), (50, 4, 50, 12), (30, 34, 30, 40), (52, 30, 52, 36), (68, 38, 68, 44))
_WALLS = _WEST_VAULT + _EAST_VAULT + _ARMORY + _YARD
_PASSING_DISTANCE = 7
_LOCK_RADIUS = 20
_BOTTLE_RADIUS = 16
_SECONDS_BETWEEN_NOISES = 4
_RETURN_SECONDS = 22


class Guard(Scenario):
    def __init__(self, seed: int = 0) -> None:
        self.stage = stage = Stage(80, 44, seed, _WALLS)
        self.posts = stage.add(
            "post",
            [f"post {number}" for number in range(1, 8)],
            position=[(22, 10), (40, 7), (58, 10), (60, 32), (40, 36), (20, 32), (48, 21)],
            unwatched=stage.random.uniform(0, 30, 7),
        )
        self.armories = stage.add("armory", ["armory"], position=[(34, 21)])
        stage.add("vault", ["west vault", "east vault"], position=[(14, 20), (70, 22)])
        self.gates = stage.add("gate", ["west gate", "east gate"], position=[(2, 3), (78, 42)])
        self.guards = stage.add(
            "guard", _GUARDS, mobile=True, position=stage["position"][self.posts[[0, 2, 3, 5]]]
        )
        self.intruders = stage.add("intruder", ["Thief"], mobile=True, position=[(0.0, 0.0)], health=100.0)
        stage.present[self.intruders] = False
        self.caught = self.robbed = 0
        self._break_ins = 0
        self._casualties = Casualties(stage, self.intruders, _RETURN_SECONDS)
        self._casualties.bring_back(_RETURN_SECONDS / 2)  # so that the first comes sooner
        self._were_passing = np.eye(len(_GUARDS), dtype=bool)
        self._seconds_to_noise = 0.0
        self.glyphs = {"post": "+", "armory": "‡", "vault": "$", "gate": "∩"}
        self.badges = {"spear": "†", "loot": "$"}
        self.vitals = ("health",)
        self.starring = ("guard",)
        self.peering = ("guard",)
        self.actions = {
            "look_around": Action(stand, seconds=2, finish=self._check_post, sweeps=True),
            "walk": Action(go_to(speed=3.5, reach=3), seconds=0),
            "glance": Action(stand, seconds=1.2),
            "listen": Action(stand, seconds=1),
            "thrust": Action(
                go_to(speed=9, reach=4), seconds=0.4, possible=self._is_armed, finish=self._stab
            ),
            "run": Action(go_to(speed=8, reach=3), seconds=0),
            "take_spear": Action(stand, seconds=1, possible=self._is_at_armory, finish=self._arm),
            "rack_spear": Action(stand, seconds=1, possible=self._is_at_armory, finish=self._disarm),
            "pick_lock": Action(stand, seconds=13, during=self._rattle, finish=self._rob),
            "throw_bottle": Action(stand, seconds=0.5, finish=self._smash),
            "slip_out": Action(go_to(speed=5, reach=2), seconds=0, finish=self._leave),
        }

    def drift(self, seconds: float) -> None:
        self.stage.shift("unwatched", self.posts, seconds)
        self.caught += len(self._casualties.remove_fallen())
        if len(back := self._casualties.bring_back(seconds)):
            self._break_in(back)
        self._notice_colleagues()

    def status(self) -> str:
        return f"caught {self.caught}, robbed {self.robbed}"

    def colour(self, entity: int) -> str | None:
        return "bright_magenta" if entity in self.intruders else None

    def _break_in(self, intruders: Ids) -> None:
        self.stage["position"][intruders] = self.stage["position"][self.gates[self._break_ins % 2]]
        self.stage.tagged("loot")[intruders] = False
        self._break_ins += 1

    def _notice_colleagues(self) -> None:
        passing = self.stage.distances(self.guards, self.guards) <= _PASSING_DISTANCE
        for guard, colleague in self.guards[np.argwhere(passing & ~self._were_passing)].tolist():
            self.stage.events.append(Event("colleague", source=colleague, to=guard))
        self._were_passing = passing

    def _check_post(self, looks: Batch) -> None:
        self.stage["unwatched"][looks.targets] = 0

    def _is_at_armory(self, runs: Batch) -> Mask:
        return np.asarray(self.stage.distances(runs.agents, self.armories).min(axis=1) <= 6)

    def _arm(self, runs: Batch) -> None:
        self.stage.tagged("spear")[runs.agents] = True

    def _disarm(self, runs: Batch) -> None:
        self.stage.tagged("spear")[runs.agents] = False

    def _is_armed(self, thrusts: Batch) -> Mask:
        return self.stage.tagged("spear")[thrusts.agents]

    def _stab(self, thrusts: Batch) -> None:
        self.stage.shift("health", thrusts.targets, -thrusts.number("damage", 35))

    def _rattle(self, picks: Batch, seconds: float) -> None:
        self._seconds_to_noise -= seconds
        if self._seconds_to_noise <= 0:
            self._seconds_to_noise = _SECONDS_BETWEEN_NOISES
            for run in picks.runs:
                self.stage.sound("noise", self.stage["position"][run.agent], _LOCK_RADIUS, source=run.agent)

    def _smash(self, throws: Batch) -> None:
        for place in throws.goals(self.stage["position"]):
            self.stage.sound("noise", place, _BOTTLE_RADIUS)

    def _rob(self, picks: Batch) -> None:
        self.stage.tagged("loot")[picks.agents] = True

    def _leave(self, exits: Batch) -> None:
        leavers = np.intersect1d(exits.agents, self.intruders)
        self.robbed += int(self.stage.tagged("loot")[leavers].sum())
        self.stage.present[leavers] = False
