# Tests of the brain beside this file. `brainhost test` on this folder plays them, with no game.
# A step changes the world, and says what must then hold. `eat@7` is the decision `eat` on entity 7.

name: a hungry npc eats the nearer food, and a fed one wanders
steps:
  - world: {hour: 12}
    set:
      npc: {1: {position: [0, 0], hunger: 90}, 2: {position: [0, 0], hunger: 10}}
      food: {7: {position: [3, 4]}, 8: {position: [30, 0]}}
    running: {1: [eat@7], 2: [wander]}

  - done: {1: eat} # the game reports that the meal is over
    set: {npc: {1: {hunger: 0}}}
    running: {1: [wander]}

---
name: a sleeper flees from one enemy only when hurt
steps:
  - world: {hour: 23}
    set:
      npc: {1: {position: [0, 0]}}
      enemy: {9: {position: [5, 0]}}
    running: {1: [sleep]}

  - time: 1 # game seconds; late enough for the brain's next think
    set: {npc: {1: {health: 30}}}
    running: {1: [flee@9]}
    score: {1: 0.55}
