# The numbers follow from the manual's formulas, with x = 0.25 where there is an x.
name: curves and ways to combine
steps:
  - set: {scorer: {1: {x: 0.25, y: 60}}}
    explain:
      1:
        linear: 0.6
        quadratic: 0.0625
        power: 0.015625
        logistic: 0.268941
        step: 1
        drawn: 0.1
        keys: 0.15625
        iaus: 0.6
        shaped: 0.225
        product: 0.046875
        geometric_mean: 0.433013
        compensated: 0.290039
        mean: 0.375
        sum: 1
        min: 0.25
        max: 0.75
    running: {1: [step]}
---
name: targets, places, momentum and cooldowns
steps:
  - set:
      inn: {7: {position: [5, 0], price: 1}, 8: {position: [10, 0], price: 1}, 9: {position: [1, 0], price: 99}}
      diner: {1: {money: 5}, 2: {money: 5}, 3: {money: 5}}
    running: {1: [eat@7], 2: [eat@8], 3: [idle]}
    score: {1: 0.75, 2: 0.5, 3: 0.1}
    explain: {1: {eat@7: 1.125}, 3: {idle: 0.115}}
  - {time: 1, removed: [2, 3], done: {1: eat}, running: {1: [idle]}}
  - {time: 5.5, running: {1: [idle]}}
  - {time: 6.5, running: {1: [eat@7]}}
  - {time: 7, failed: {1: eat}, running: {1: [eat@8]}}
---
name: priorities, commitment and orders
steps:
  - {time: 0, world: {hour: 23}, set: {inn: {7: {price: 9}}, diner: {1: {home: 7}}}, running: {1: [sleep@7]}}
  - {time: 2, world: {hour: 6}, running: {1: [sleep@7]}}
  - {time: 4, running: {1: [idle]}}
  - {time: 5, set: {diner: {1: {money: -1}}}, running: {1: [faint@1]}}
  - {time: 6, orders: [{agent: 1, decision: eat, target: 7}], running: {1: [faint@1]}}
  - {time: 7, done: {1: faint}, running: {1: [eat@7]}}
---
name: points, bands and sets
steps:
  - {set: {hero: {1: {health: 40}}}, score: {1: 35}}
  - {set: {hero: {1: {health: 5}}}, explain: {1: {heal: 45}}}
  - {set: {hero: {1: {tags: [bow]}}}, running: {1: [shoot]}}
---
name: expressions
steps:
  - time: 3
    set:
      reader: {1: {facing: [1, 0], brave: true, stance: crouch, gait: run}}
      wolf: {7: {position: [0, 5], power: 4}, 8: {position: [9, 0], power: 6}, 9: {position: [0, 8], power: 2}}
    relations: {aggro: {from: [7], to: [1], value: [30]}}
    events: [{name: call, to: 1, source: 8, position: [1, 2], value: 7}]
    args:
      1:
        literal: [3, text, true]
        numbers: [4, 7, 6]
        vectors: 8
        fields: 1
        searches: [1, 12, 0]
        entities: [4, 6, 2]
        space: [5, 90, 30]
        heard: [1, 0, 7]
        caller: 8
        called_from: [1, 2]
        clocks: [3, 0, 1]
        history: [1, 1]
---
name: every node
steps:
  - {time: 0, set: {worker: {1: {ready: true}}, inn: {7: {}}}, running: {1: [fetch]}, vars: {1: {loads: 1}}}
  - {time: 1, failed: {1: fetch}, running: {1: []}}
  - {time: 2, running: {1: [lift]}}
  - {done: {1: lift}, started: {1: [lift]}}
  - {done: {1: lift}, started: {1: [knock]}}
  - {failed: {1: knock}, started: {1: [knock]}}
  - {done: {1: knock}, started: {1: [dig]}}
  - {done: {1: dig}, started: {1: [dig]}}
  - {failed: {1: dig}, started: {1: [carry, hum]}}
  - {done: {1: hum}, running: {1: [rest]}}
  - {done: {1: rest}, running: {1: [visit@7]}}
  - {time: 10, done: {1: visit}, running: {1: [nap]}}
  - {time: 12, stopped: {1: [nap]}, running: {1: [swing]}}
  - {set: {worker: {1: {ready: false}}}, running: {1: [swing]}}
  - {done: {1: swing}, running: {1: [stand]}}
  - {set: {worker: {1: {ready: true}}}, running: {1: [sit]}}
  - {set: {worker: {1: {ready: false}}}, started: {1: [chant_frost, frost]}, args: {1: {power: 3}}}
  - {done: {1: frost}, started: {1: [call, hit, finish]}}
  - {running: {1: [finish, flinch@1]}}
---
name: states
steps:
  - {time: 0, set: {sentry: {1: {health: 50}}}, running: {1: [calm, patrol]}}
  - {time: 1, events: [{name: alarm}], started: {1: [fight, draw, engage, shoot]}}
  - {time: 31, started: {1: [holster, calm, patrol]}}
  - {time: 32, set: {sentry: {1: {health: 5}}}, running: {1: [fled, hide]}}
---
name: goals
steps:
  - {set: {soldier: {1: {}, 2: {}}, wolf: {7: {}}}, running: {1: [win, get_gun]}}
  - done: {1: get_gun}
    failed: {2: get_gun}
    set: {soldier: {1: {tags: [gun]}}}
    running: {1: [win, aim@7], 2: [win, punch]}
---
name: senses, maps, paths and points
steps:
  - time: 0
    grids: {walls: {origin: [-0.5, -0.5], cell: 1, width: 5, height: 2, cells: "...#. ....."}}
    set: {guard: {1: {facing: [1, 0, 0]}}, wolf: {7: {position: [4, 0, 0], power: 3}}}
    running: {1: [post]}
    args: {1: {point: [2, 0, 0]}}
  - time: 1
    set: {wolf: {7: {position: [2, 0, 0]}}}
    running: {1: [chase@7, run@7]}
    args: {1: {seen: true, ago: 0, at: [2, 0, 0], open: true, steps: 2, danger: 3}}
  - time: 3
    set: {wolf: {7: {position: [4, 0, 0]}}}
    done: {1: run}
    args: {1: {seen: false, ago: 2, at: [2, 0, 0]}}
  - {time: 7, running: {1: [post]}}
  - time: 8
    events: [{name: howl, source: 7, position: [4, 0, 0], radius: 2.5}]
    running: {1: [chase@7, run@7]}
---
name: what an agent remembers
library: .
seed: 5
steps:
  - snapshot: 40
    set: {inn: {7: {}}, diner: {1: {}}, worker: {2: {}}}
    given:
      1: {cooldowns: {eat: 2}, since: {eat: 3}, since_done: {eat: 3}, since_event: {hit: 1}, finished: 4}
      2: {vars: {loads: 8}}
    running: {1: [idle], 2: []}
    vars: {2: {loads: 9}}
  - {edit: ["weight: 0.1,", "weight: 0.2,"], notice: reloaded, explain: {1: {idle: 0.23}}}
---
name: a library with a mistake
library: |
  kinds: {npc: {}}
  brains: {npc: {decisions: {eat: {when: hunger > 1}}}}
refused: {line: 2, mentions: [hunger]}
