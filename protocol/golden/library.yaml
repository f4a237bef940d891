# The library that the numbered messages in this folder are exchanged with.
world: {hour: [0, 24]}
relations: {liking: [0, 100]}
kinds:
  villager:
    position: vector
    hunger: [0, 100]
    mood: {enum: [calm, cross]}
    armed: bool
    home: {entity: house}
  house: {position: vector, food: number}
  smith: {position: vector}
brains:
  smith:
    decisions:
      rest: {}
      mend:
        targets: house
        weight: 0.5
        do:
          - {emit: bark, args: {line: Coming!}}
          - {task: walk, args: {to: =target.position, house: =target, gait: run, steps: 3, route: [[1, 2]]}}
          - {parallel: [hammer, whistle]}
    react:
      hit: {task: flinch, args: {pain: =event_value("hit"), hard: =event_value("hit") > 10}}
  villager:
    momentum: 1.25
    decisions:
      eat:
        targets: {kinds: house, within: 20}
        when: target.food >= 1
        considerations: [{input: hunger}, {input: distance, invert: true}]
      chat:
        targets: villager
        when: mood == "calm" and not target.has("asleep")
        considerations: [{input: "liking(self, target)"}]
      sleep: {targets: {ref: home}, when: world.hour >= 22, priority: 1}
      patrol: {when: armed, weight: 0.25}
      idle: {weight: 0.125}
