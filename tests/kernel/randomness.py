"""Random libraries and worlds.

Values are multiples of a quarter, and whatever is compared is built from exact operations on them, so 32 and
64 bits agree on every condition, and boundaries and ties are hit often.
"""

from dataclasses import dataclass, replace

KINDS = ["ant", "bee", "cup"]
TAGS = ["red", "wet"]
FIELDS = {
    "position": "vector",
    "facing": "vector",
    "a": [0, 8],
    "b": {"range": [-4, 4], "default": 1.5},
    "flag": "bool",
    "team": {"enum": ["north", "south", "east"]},
    "friend": {"entity": ["ant", "cup"]},
}
COMBINES = ["product", "geometric_mean", "compensated", "mean", "sum", "min", "max"]


@dataclass(frozen=True)
class Writer:
    """Writes expressions that may use these entities."""

    random: object
    names: tuple = ("self",)
    depth: int = 2
    may_scan: bool = True

    def pick(self, *choices):
        return self.random.choice(choices)

    def either(self, leaves, branches):
        if self.depth <= 0 or self.random.random() < 0.4:
            return self.pick(*leaves)()
        return self.pick(*branches)(replace(self, depth=self.depth - 1))

    def quarter(self, low=-4, high=8):
        return self.random.randint(int(low * 4), int(high * 4)) / 4

    def kinds(self):
        return self.random.sample(KINDS, self.pick(1, 1, 2))

    def scan(self, name, otherwise):
        if not self.may_scan:
            return otherwise()
        inner = replace(self, names=(*self.names[: self.pick(0, 2, 2)], "other", "other"), may_scan=False)
        args = [f"[{', '.join(self.kinds())}]"]
        if self.random.random() < 0.7:
            args.append(f"within={self.pick(self.quarter(0, 9), 5, 'a')}")
        if (len(args) > 1 or name == "nearest") and self.random.random() < 0.4:
            args.append(f"around={self.pick(self.entity, self.vector)()}")
        if self.random.random() < 0.6:
            args.append(f"where={inner.truth()}")
        if name in ("sum", "highest", "lowest"):
            args.append(f"of={inner.exact()}")
        return f"{name}({', '.join(args)})"

    def entity(self):
        def named():
            return self.pick(*self.names, self.names[-1])

        return self.either(
            [named],
            [
                lambda w: named(),
                lambda w: f"{w.entity()}.friend",
                lambda w: w.scan(w.pick("nearest", "highest", "lowest"), named),
                lambda w: f"({w.entity()} if {w.truth()} else {w.pick('none', named())})",
            ],
        )

    def vector(self):
        return self.either(
            [lambda: f"{self.entity()}.position", lambda: f"vector({self.quarter()}, {self.quarter()})"],
            [lambda w: f"({w.vector()} {w.pick('+', '-')} {w.vector()})", lambda w: f"({w.vector()} * 0.5)"],
        )

    def exact(self):
        return self.either(
            [
                lambda: f"{self.entity()}.{self.pick('a', 'b')}",
                lambda: f"{self.entity()}.{self.pick('a', 'b')}",
                lambda: f"({self.quarter()})",
                lambda: self.pick("world.hour", "time", "spare"),
                lambda: f"liking({self.entity()}, {self.entity()})",
            ],
            [
                lambda w: f"({w.exact()} {w.pick('+', '-', '*')} {w.exact()})",
                lambda w: f"({w.exact()} % {w.pick(2, 0.75, -3)})",
                lambda w: f"{w.pick('min', 'max')}({w.exact()}, {w.exact()})",
                lambda w: f"{w.pick('abs', 'floor', '-')}({w.exact()})",
                lambda w: f"clamp({w.exact()}, -1, 5)",
                lambda w: f"lerp({w.exact()}, {w.exact()}, 0.5)",
                lambda w: f"({w.exact()} if {w.truth()} else {w.exact()})",
                lambda w: f"({w.truth()} * 2)",
                lambda w: f"{w.vector()}.{w.pick('x', 'y', 'z')}",
                lambda w: w.scan("count", w.exact),
                lambda w: w.scan("sum", w.exact),
            ],
        )

    def truth(self):
        def order():
            return self.pick("<", "<=", ">", ">=")

        return self.either(
            [
                lambda: f"{self.entity()}.flag",
                lambda: f'{self.entity()}.has("{self.pick(*TAGS)}")',
                lambda: f'({self.entity()}.team != "south")',
                lambda: f"({self.entity()}.team == {self.entity()}.team)",
                lambda: f"({self.entity()}.a {order()} {self.entity()}.b + 3)",
            ],
            [
                lambda w: f"({w.exact()} {w.pick(order(), '==', '!=')} {w.exact()})",
                lambda w: f"(0 {order()} {w.exact()} {order()} 5)",
                lambda w: f"({w.truth()} {w.pick('and', 'or')} {w.truth()})",
                lambda w: f"(not {w.truth()})",
                lambda w: f"({w.entity()} != {w.pick('none', w.entity())})",
                lambda w: f"(distance({w.entity()}) {order()} 5)",
                lambda w: w.scan("exists", w.truth),
            ],
        )

    def smooth(self):
        """Rounded in 32 bits, so fit for scores only."""
        return self.pick(
            self.exact,
            self.exact,
            self.truth,
            lambda: "distance" if "target" in self.names else self.exact(),
            lambda: f"distance({self.entity()}, {self.pick(self.entity, self.vector)()})",
            lambda: f"angle({self.pick(self.entity, self.vector)()}) / 20",
            lambda: f"{self.exact()} / (abs({self.exact()}))",
            lambda: f"sqrt({self.exact()})",
            lambda: f"{self.entity()}.b ** {self.pick(2, 3, 0.5, 1.25, 'self.a')}",
            lambda: f"length({self.vector()})",
            lambda: f"4 * dot(normalize({self.vector()}), self.facing)",
        )()

    def curve(self):
        xs = sorted(self.random.sample(range(9), self.pick(1, 2, 4)))
        points = [[x / 8, self.quarter(0, 1)] for x in xs]
        shifts = {"m": self.pick(1, -1, 0.5), "k": self.pick(1, 2, 0.5, 3), "b": self.pick(0, 0, 0.5)}
        shape = self.pick("linear", "polynomial", "logistic", "logit", "normal", "sine")
        return self.pick(
            *("linear", "quadratic", "logistic"),
            {"linear": {"slope": self.quarter(-2, 2), "intercept": self.quarter(0, 1)}},
            {"power": self.pick(0.3, 0.5, 1.5, 2.7, 3)},
            {"logistic": {"steepness": self.quarter(-12, 20), "midpoint": self.quarter(0, 1)}},
            {"step": self.quarter(0, 1)},
            {"points": points},
            {"keys": [[*point, self.quarter(-2, 2), self.quarter(-2, 2)] for point in points]},
            {"iaus": {"type": shape, "c": self.pick(0, 0, 0.25), **shifts}},
        )

    def some(self, chance, **makers):
        return {key: make() for key, make in makers.items() if self.random.random() < chance}

    def consideration(self, combine):
        weight = {"weight": lambda: self.pick(0.5, 2, 1.3)} if combine in COMBINES[:2] + COMBINES[3:5] else {}
        return {
            "input": self.smooth(),
            "range": self.pick([0, 8], [-4, 12], [10, -2], [-1, 1], [-2, "self.a"]),
            **self.some(
                0.7, curve=self.curve, output=lambda: self.pick([0.2, 1], [0.5, 1], [1, 1.25], [1, 0.4])
            ),
            **self.some(0.3, invert=lambda: True, **weight),
        }

    def points(self, depth=2):
        def item():
            key = self.pick("add", "add", "points", "first") if depth else "add"
            value = self.pick(self.exact, self.smooth)() if key == "add" else self.points(depth - 1)
            return {key: value, **self.some(0.5, when=self.truth)}

        return [item() for _ in range(self.pick(1, 2, 3))]

    def targets(self):
        reach = self.some(0.6, within=lambda: self.pick(5, 10, self.quarter(0, 12), "a + 2"))
        if self.random.random() < 0.2:
            reach["self"] = True
        if self.random.random() < 0.2:
            return {"ref": self.pick("friend", self.scan("nearest", None)), **reach}
        kinds = self.pick(self.kinds(), self.kinds(), ["any"])
        return {"kinds": kinds, **reach, **self.some(0.25, nearest=lambda: self.pick(1, 3, 20))}

    def decision(self):
        decision = self.some(0.7, targets=self.targets)
        w = replace(self, names=("self", "target")) if decision else self
        decision |= w.some(0.4, when=lambda: " and ".join(w.truth() for _ in range(w.pick(1, 1, 2))))
        decision |= w.some(0.3, weight=lambda: w.pick(0.5, 2, f"{w.entity()}.b"))
        decision |= w.some(
            0.15,
            priority=lambda: w.pick(1, -1),
            momentum=lambda: w.pick(0.5, 1, 2),
            min_score=lambda: w.pick(0.125, 0.5, -1),
        )
        if self.random.random() < 0.2:
            return decision | {"points": w.points()} | w.some(0.6, band=lambda: "modest")
        combine = w.pick("product", "product", *COMBINES)
        considerations = [w.consideration(combine) for _ in range(w.pick(0, 1, 2, 3, 4))]
        return decision | {"combine": combine, "considerations": considerations}


def random_library(random):
    writer = Writer(random)
    brain = {
        "kinds": writer.pick(["ant"], ["ant", "bee"]),
        "decisions": {f"d{number}": writer.decision() for number in range(random.randint(1, 5))},
    }
    return {
        "world": {"hour": [0, 24]},
        "relations": {"liking": [0, 8]},
        "kinds": dict.fromkeys(KINDS, FIELDS),
        "inputs": {"spare": "a - b"},
        "bands": {"modest": [0.25, 1.5]},
        "brains": {"mind": brain},
    }


class RandomWorld:
    """Keeps what it has sent, for the oracle."""

    def __init__(self, random):
        self.random, self.writer = random, Writer(random)
        self.entities, self.liking, self.hour = {}, {}, 0
        self.ids = [n * 2**50 + 1 for n in random.sample(range(-999, 999), random.choice([4, 15, 40, 200]))]
        self.axes = random.choice([(1, 1, 0), (1, 0, 1), (1, 1, 1)])

    def fields(self, chance):
        w, size = self.writer, len(self.ids) ** 0.5
        return w.some(
            chance,
            position=lambda: [self.random.randint(int(-size), int(size)) * axis for axis in self.axes],
            facing=lambda: [w.quarter(-1, 1), w.quarter(-1, 1)],
            a=lambda: w.quarter(0, 8),
            b=lambda: w.quarter(-4, 4),
            flag=lambda: w.pick(True, False),
            team=lambda: w.pick(0, 1, 2),
            friend=lambda: w.pick(0, *self.ids),
            tags=lambda: self.random.sample(TAGS, w.pick(0, 1, 2)),
        )

    def change(self):
        """Returns what changed by kind and id, and the other parts of a snapshot."""
        random = self.random
        removed = [id for id in self.entities if random.random() < 0.08]
        self.entities = {id: fields for id, fields in self.entities.items() if id not in removed}
        self.liking = {pair: value for pair, value in self.liking.items() if not set(pair) & set(removed)}
        changed = {kind: {} for kind in KINDS}
        for id in self.ids:
            if random.random() < 0.85:
                fields = self.fields(0.15 if id in self.entities else 0.9)
                entity = self.entities.setdefault(id, {"kind": random.choice(KINDS)})
                entity.update(fields)
                changed[entity["kind"]][id] = fields
        present = list(self.entities)
        pairs = {(random.choice(present), random.choice(present)): self.writer.quarter(0, 2) for _ in present}
        self.liking |= pairs
        self.hour = self.writer.quarter(0, 8)
        liking = {"from": [a for a, _ in pairs], "to": [b for _, b in pairs], "value": list(pairs.values())}
        return changed, {"removed": removed, "world": {"hour": self.hour}, "relations": {"liking": liking}}
