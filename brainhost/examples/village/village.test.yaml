# Tests of the brains beside this file. `eat@7` is the decision `eat` on entity 7.

name: the one seat goes to the hungrier, and then to the other
steps:
  - world: {hour: 12}
    set:
      villager: {1: {position: [0, 0], hunger: 75, money: 5}, 2: {position: [0, 0], hunger: 90, money: 5}}
      tavern: {7: {position: [5, 0], price: 3, seats: 1}}
    running: {1: [idle], 2: [eat@7]}
  - done: {2: eat}
    set: {villager: {2: {hunger: 20, money: 2}}}
  - time: 1
    running: {1: [eat@7], 2: [idle]}

---
name: who finds no bed at home sleeps next door, unless starving
steps:
  - world: {hour: 0}
    set:
      villager: {1: {position: [0, 0], home: 7, tiredness: 80}, 2: {position: [0, 0], home: 7, tiredness: 60}}
      house: {7: {position: [5, 0], beds: 1}, 8: {position: [9, 0], beds: 1}}
      thicket: {9: {position: [30, 0]}}
    running: {1: [sleep@7], 2: [sleep@8]}
  - time: 1
    set: {villager: {1: {hunger: 100}}}
    running: {1: [forage@9]}
