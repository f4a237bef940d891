# Tests of the brain beside this file. `attack@2` is the decision `attack` on entity 2.

name: a soldier attacks while fit, and runs for camp when badly hurt
steps:
  - set:
      camp: {8: {position: [-30, 0], team: red}, 9: {position: [30, 0], team: blue}}
      soldier:
        1: {position: [0, 0], team: red, camp: 8, health: 100}
        2: {position: [4, 0], team: blue, camp: 9, health: 100}
    running: {1: [attack@2], 2: [attack@1]}
  - time: 1
    set: {soldier: {1: {health: 15}}}
    running: {1: [retreat@8], 2: [attack@1]}
