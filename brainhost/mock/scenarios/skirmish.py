"""Two teams fight between their camps. The fallen leave the world, and come back under the same id."""

import numpy as np

from brainhost.mock import steering
from brainhost.mock.actions import Action, get_behind, go_to
from brainhost.mock.scenario import Scenario
from brainhost.mock.stage import Floats, Ids, Mask, Stage

_TEAMS = (("Ash", "Bex", "Cal", "Dag", "Eli", "Fay"), ("Mo", "Nia", "Oz", "Pia", "Rex", "Sol"))
_COLOURS = ("bright_red", "bright_blue")
_RUN = 5  # paces a second
_BANDAGES = 2.0
_RETURN_SECONDS = 6
_CALL_SECONDS = 4  # for which a call can be answered
_BREATH_SECONDS = 10  # until the next one


class Skirmish(Scenario):
    def __init__(self, seed: int = 0) -> None:
        self.stage = stage = Stage(80, 44, seed)
        camps = stage.add("camp", ["red camp", "blue camp"], position=[(7, 22), (73, 22)], team=[0, 1])
        team = np.repeat([0, 1], [len(names) for names in _TEAMS])
        self.soldiers = stage.add(
            "soldier",
            [name for names in _TEAMS for name in names],
            mobile=True,
            position=self._somewhere_at(camps[team]),
            team=team,
            camp=camps[team],
            health=100.0,
            bandages=_BANDAGES,
            breath=1.0,
        )
        self.losses = np.zeros(len(_TEAMS), int)
        self._seconds_away = np.zeros(len(stage))
        self.glyphs = {"camp": "▲"}
        self.vitals = ("health", "bandages")
        self.actions = {
            "attack": Action(go_to(_RUN, reach=3), seconds=0.7, finish=self._strike, tag="fighting"),
            "flank": Action(get_behind(speed=7, gap=4.5), seconds=0),
            "retreat": Action(go_to(speed=6, reach=4), during=self._recover),
            "call_for_help": Action(go_to(_RUN, reach=60), seconds=0.5, finish=self._shout),
            "answer_call": Action(go_to(speed=7, reach=6), seconds=0),
            "heal": Action(
                go_to(_RUN, reach=3), seconds=1.5, possible=self._has_bandage, finish=self._bandage
            ),
            "advance": Action(go_to(speed=4, reach=12)),
        }

    def drift(self, seconds: float) -> None:
        stage, soldiers = self.stage, self.soldiers
        stage.shift("breath", soldiers, seconds / _BREATH_SECONDS, top=1)
        stage.tagged("calling")[soldiers] = stage["breath"][soldiers] < _CALL_SECONDS / _BREATH_SECONDS

        fallen = soldiers[stage.present[soldiers] & (stage["health"][soldiers] <= 0)]
        np.add.at(self.losses, stage["team"][fallen], 1)
        stage.present[fallen] = False

        self._seconds_away = np.where(stage.present, 0, self._seconds_away + seconds)
        back = soldiers[self._seconds_away[soldiers] >= _RETURN_SECONDS]
        stage.present[back] = True
        stage["position"][back] = self._somewhere_at(stage["camp"][back])
        stage["health"][back] = 100
        stage["bandages"][back] = _BANDAGES

    def status(self) -> str:
        return f"red {self.losses[1]} : {self.losses[0]} blue"

    def colour(self, entity: int) -> str:
        return _COLOURS[int(self.stage["team"][entity])]

    def _somewhere_at(self, camps: Ids) -> Floats:
        return np.asarray(
            self.stage["position"][camps] + self.stage.random.uniform(-1, 1, (len(camps), 2)) * (5, 18)
        )

    def _strike(self, attackers: Ids, victims: Ids) -> None:
        blow = steering.direction(self.stage["position"][victims] - self.stage["position"][attackers])
        from_behind = (blow * self.stage["facing"][victims]).sum(axis=1) > 0.3
        damage = self.stage.random.uniform(5, 13, len(victims)) * np.where(from_behind, 2, 1)
        self.stage.shift("health", victims, -damage)

    def _recover(self, soldiers: Ids, camps: Ids, seconds: float) -> None:
        at_home = soldiers[camps == self.stage["camp"][soldiers]]
        self.stage.shift("health", at_home, 15 * seconds)
        self.stage["bandages"][at_home] = _BANDAGES

    def _shout(self, callers: Ids, _: Ids) -> None:
        self.stage["breath"][callers] = 0

    def _has_bandage(self, medics: Ids, _: Ids) -> Mask:
        return self.stage["bandages"][medics] >= 1

    def _bandage(self, medics: Ids, patients: Ids) -> None:
        self.stage["bandages"][medics] -= 1
        self.stage.shift("health", patients, 35)
