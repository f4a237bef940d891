# Tests of the brains beside this file. `running` lists all that an agent runs: its states, and its task.

name: a new phase opens with a roar, which the next phase waits for
steps:
  - set: {boss: {1: {position: [0, 0]}}}
    running: {1: [one, attacking]}
  - set: {boss: {1: {health: 60}}}
    started: {1: [two, shockwave, roar]}
  - set: {boss: {1: {health: 30}}}
    running: {1: [two, roar]}
  - done: {1: roar}
    running: {1: [three, roar]}

---
name: a bash staggers the boss
steps:
  - set: {boss: {1: {position: [0, 0]}}, raider: {2: {position: [3, 0]}}}
  - events: [{name: bashed, to: 1}]
    running: {1: [one, staggered, reel]}

---
name: nothing cuts a slam short
steps:
  - edit: ['"count(raider, within=8)"', "1000000"] # so that the slam is all but sure to be picked
    set: {boss: {1: {position: [0, 0], health: 60}}}
  - running: {1: [two, roar]}
  - done: {1: roar}
    running: {1: [two, attacking, slam]}
  - events: [{name: bashed, to: 1}]
    set: {boss: {1: {health: 30}}}
    running: {1: [two, attacking, slam]}
  - done: {1: slam}
    running: {1: [three, roar]}
