# Tests of the brain beside this file. `attack@2` is the decision `attack` on entity 2.

name: a soldier attacks while fit, and runs for camp when badly hurt
steps:
  - grids: {walls: {origin: [-35, -5], cell: 10, width: 7, height: 1, cells: [0, 0, 0, 0, 0, 0, 0]}}
    set:
      camp: {8: {position: [-30, 0], team: red}, 9: {position: [30, 0], team: blue}}
      soldier:
        1: {position: [0, 0], team: red, camp: 8, health: 100}
        2: {position: [4, 0], team: blue, camp: 9, health: 100}
    running: {1: [attack@2], 2: [attack@1]}
  - time: 1
    set: {soldier: {1: {health: 15}}}
    running: {1: [retreat@8, retreat@8], 2: [attack@1]} # the decision, and its task

---
name: of two who are wounded, only one gets the one spot behind the wall
steps:
  - grids: {walls: {origin: [-1, -1], cell: 2, width: 6, height: 2, cells: [0,0,0,0,0,0, 0,1,0,0,0,0]}}
    set:
      soldier:
        1: {position: [4, 0], team: red, health: 55, bandages: 1}
        2: {position: [6, 0], team: red, health: 55, bandages: 1}
        3: {position: [10, 0], team: blue, health: 100}
    running: {1: [take_cover, dash], 2: [attack@3]}
