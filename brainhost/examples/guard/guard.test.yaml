# Tests of the brains beside this file. `running` lists all that an agent runs: states, goals, decisions, tasks.

name: a glance runs beside the walk, but gives up the head to a look around
steps:
  - grids: {walls: {origin: [-25, -25], cell: 50, width: 1, height: 1, cells: [0]}}
    set:
      guard: {1: {position: [0, 0]}, 2: {position: [5, 0]}}
      post: {7: {position: [-9, 0]}}
    running: {1: [idle, patrol@7, walk@7]}
  - events: [{name: colleague, to: 1, source: 2}]
    running: {1: [idle, patrol@7, walk@7, glance@2]}
  - done: {1: walk}
    running: {1: [idle, patrol@7, look_around@7]}

---
name: of two who hear a noise, the nearer looks into it
steps:
  - grids: {walls: {origin: [-25, -25], cell: 50, width: 1, height: 1, cells: [0]}}
    set: {guard: {1: {position: [0, 0]}, 2: {position: [10, 0]}}}
  - events: [{name: noise, position: [20, 0], radius: 25}]
    running: {1: [suspicious, stay_put, listen], 2: [suspicious, investigate, listen]}

---
name: a guard sees neither behind its back nor through a wall
steps:
  - grids: {walls: {origin: [-2, -2], cell: 4, width: 3, height: 1, cells: [0, 0, 0]}}
    set:
      guard: {1: {position: [0, 0], facing: [-1, 0], tags: [spear]}}
      intruder: {9: {position: [8, 0]}}
  - time: 1
    running: {1: [idle]}
  - time: 2
    grids: {walls: {at: [1], cells: [1]}}
    set: {guard: {1: {facing: [1, 0]}}}
    running: {1: [idle]}
  - time: 3
    grids: {walls: {at: [1], cells: [0]}}
    running: {1: [alert, stop_intruder, thrust@9]}

---
name: an unarmed guard goes by way of the armory, and an armed one straight to the alarm
steps:
  - grids: {walls: {origin: [-15, -5], cell: 10, width: 4, height: 3, cells: [0,0,0,0, 0,0,0,0, 0,0,0,0]}}
    set:
      guard:
        1: {position: [0, 0], facing: [-1, 0]}
        2: {position: [0, 20], facing: [0, 1], tags: [spear]}
      armory: {7: {position: [20, 0]}}
      intruder: {9: {position: [-5, 0]}}
  - time: 1
    running: {1: [alert, stop_intruder, run@7], 2: [idle, return_spear@7, walk@7]}
  - running: {2: [alert, stop_intruder, run]} # the alarm arrives a tick later
  - done: {1: run}
    set: {guard: {1: {position: [19, 0], facing: [1, 0]}}}
    running: {1: [alert, stop_intruder, take_spear]}
  - time: 2
  - done: {1: take_spear}
    set: {guard: {1: {tags: [spear]}}}
    started: {1: [bark, run]} # to where it last saw the intruder
