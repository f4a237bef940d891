"""The two workloads in NumPy, with SciPy's k-d tree for neighbours. As in `by_hand.c`, `pairs` holds each
agent's decision and target, and is updated."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

Records = NDArray[np.void]
Floats = NDArray[np.floating]
Rows = NDArray[np.integer]

MOMENTUM = np.float32(1.15)
BLOCK = 250  # agents at a time, so that their pairs stay in the cache


def unit(x: Floats) -> Floats:
    return x.clip(0, 1)


def logistic(x: Floats, steepness: float, midpoint: float) -> Floats:
    return 1 / (1 + np.exp(steepness * (midpoint - x)))


def compensated(*scores: Floats) -> Floats:
    share, product = 1 - 1 / len(scores), np.float32(1)
    for score in scores:
        product = product * (score + (1 - score) * share * score)
    return product


class Best:
    def __init__(self, running: Rows) -> None:
        self.running, self.pairs, self.scores = (
            running,
            np.full_like(running, -1),
            np.zeros(len(running), "f4"),
        )

    def offer(self, decision: int, agents: Rows, targets: Rows, scores: Floats) -> None:
        is_running = (self.running[:, 0].take(agents) == decision) & (
            self.running[:, 1].take(agents) == targets
        )
        scores = np.where(is_running, scores * MOMENTUM, scores).astype("f4")
        np.maximum.at(self.scores, agents, scores)
        wins = (scores == self.scores.take(agents)) & (scores > 0)
        self.pairs[agents[wins], 0], self.pairs[agents[wins], 1] = decision, targets[wins]

    def offer_to_all(self, decision: int, scores: Floats | float) -> None:
        everyone = np.arange(len(self.scores))
        self.offer(decision, everyone, np.full_like(everyone, -1), np.broadcast_to(scores, everyone.shape))


def market(shoppers: Records, stalls: Records, pairs: Rows) -> None:
    price, (x, y) = stalls["price"].copy(), stalls["position"].T.copy()
    appeal = (0.3 + 0.7 * unit(stalls["quality"]) ** 1.5) * (1 - 0.5 * unit(stalls["queue"] / 10))
    want = 0.2 + 0.8 * unit(shoppers["hunger"] / 100) ** 0.7
    best, targets, tops = Best(pairs), np.zeros(len(shoppers), int), np.zeros(len(shoppers), "f4")
    for first in range(0, len(shoppers), BLOCK):
        block = slice(first, first + BLOCK)
        money, at = shoppers["money"][block, None], shoppers["position"][block]
        distance = np.sqrt((at[:, :1] - x) ** 2 + (at[:, 1:] - y) ** 2)
        scores = logistic(unit(1 - distance / 150), 8, 0.6) * appeal * (1 - 0.6 * unit(price / money))
        scores *= money >= price
        rows, buying = np.arange(len(scores)), np.flatnonzero(pairs[block, 0] == 0)
        favoured = scores.copy()
        favoured[buying, pairs[block, 1][buying]] *= MOMENTUM
        targets[block] = favoured.argmax(axis=1)
        tops[block] = scores[rows, targets[block]]
    best.offer(0, np.arange(len(shoppers)), targets, want * tops)
    best.offer_to_all(1, 0.5 * unit(shoppers["tiredness"] / 100) ** 3)
    best.offer_to_all(2, 0.05)
    pairs[:] = best.pairs


def skirmish(soldiers: Records, crates: Records, pairs: Rows) -> None:
    at, team, health, medic = (soldiers[name].copy() for name in ("position", "team", "health", "medic"))
    hurt, loaded, nerve = 1 - unit(health / 100), unit(soldiers["ammo"] / 30), unit(soldiers["morale"])
    tree, best = cKDTree(at, balanced_tree=False), Best(pairs)
    near = tree.query_pairs(12, output_type="ndarray")
    agents, others = np.concatenate([near, near[:, ::-1]]).T.copy()
    x, y = at.T.copy()
    distance = np.sqrt((x.take(agents) - x.take(others)) ** 2 + (y.take(agents) - y.take(others)) ** 2)
    is_foe = team.take(agents) != team.take(others)
    foes, friends = (np.bincount(agents.compress(side), minlength=len(at)) for side in (is_foe, ~is_foe))

    def among(is_wanted: NDArray[np.bool_]) -> tuple[Rows, Rows, Floats]:
        rows = np.flatnonzero(is_wanted)
        return agents.take(rows), others.take(rows), distance.take(rows)

    a, t, d = among(is_foe & (soldiers["ammo"] >= 1).take(agents))
    own = np.sqrt(loaded).take(a), (0.4 + 0.6 * nerve).take(a)
    best.offer(0, a, t, compensated(logistic(d / 12, 10, 0.4), (0.2 + 0.8 * hurt**1.5).take(t), *own))
    a, t, d = among(is_foe & (distance <= 4))
    best.offer(1, a, t, compensated(logistic(1 - d / 4, 8, 0.3), unit((health[a] - health[t] + 100) / 200)))
    a, t, d = among(~is_foe & (medic != 0).take(agents))
    best.offer(2, a, t, compensated(hurt[t] ** 2, 1 - 0.6 * d / 12))
    found = tree.sparse_distance_matrix(cKDTree(crates["position"]), 25, output_type="ndarray")
    a, t, stock = found["i"], found["j"], np.sqrt(unit(crates["stock"] / 10))
    best.offer(3, a, t, compensated((1 - loaded[a]) ** 2, 1 - found["v"] / 25, stock[t]))
    best.offer_to_all(4, compensated(logistic(hurt, 12, 0.7), unit((foes - friends + 10) / 20)))
    best.offer_to_all(5, 0.7 * compensated((1 - nerve) ** 2, unit(friends / 20)))
    best.offer_to_all(6, 0.1)
    pairs[:] = best.pairs
