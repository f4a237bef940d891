# Tests of the brains beside this file. `strike@20` is the decision or task `strike` on entity 20.

name: abilities come and go with the gear
steps:
  - set:
      leader: {9: {position: [0, 0]}}
      hero: {1: {position: [0, 0], leader: 9}}
      orc: {20: {position: [3, 0]}}
    running: {1: [follow@9]}
    score: {1: 0}
  - time: 1
    set: {hero: {1: {tags: [sword]}}}
    running: {1: [strike@20]}
  - time: 3
    set: {hero: {1: {tags: [bow]}}}
    running: {1: [shoot@20]}

---
name: a charge into the fight leaves none to escape with, for eight seconds
steps:
  - set:
      leader: {9: {position: [0, 0]}}
      hero: {1: {position: [0, 0], leader: 9, tags: [sword, boots]}}
      orc: {20: {position: [10, 0]}}
    running: {1: [charge_in@20, charge@20]}
  - time: 1
    done: {1: charge}
    set: {hero: {1: {position: [8, 0], health: 30}}}
    running: {1: [strike@20]}
  - time: 10
    running: {1: [charge_out@20, charge@20]}

---
name: only the better placed of two shields taunts
steps:
  - set:
      leader: {9: {position: [0, 0]}}
      hero:
        1: {position: [0, 0], leader: 9, tags: [shield], health: 75}
        2: {position: [0, 1], leader: 9, tags: [shield]}
      orc: {20: {position: [5, 0]}, 21: {position: [5, 1]}}
    running: {1: [follow@9], 2: [taunt, taunt]}

---
name: an orc goes for whoever angers it most, and the tether ends any fight
steps:
  - set:
      leader: {9: {position: [0, 0]}}
      hero: {1: {position: [2, 0], leader: 9, tags: [sword]}, 2: {position: [12, 0], leader: 9}}
      orc: {20: {position: [0, 0]}}
    relations: {threat: {from: [20], to: [2], value: [80]}}
    running: {1: [strike@20], 20: [maul@2]}
  - time: 0.5
    set: {leader: {9: {position: [30, 0]}}}
    running: {1: [tether@9]}
