# Edit this while the game runs, and save. Try a `work` weight of 0.1, or a `flee` distance of 30.
world: {hour: [0, 24]}

# The tile map: see walls.gd.
grids: {walls: {plane: xy}}

# Each field is a property or method of the node of that kind: see villager.gd and place.gd.
kinds:
  villager:
    position: vector
    hunger: [0, 100]
    tiredness: [0, 100]
    loneliness: [0, 100]
    money: [0, 20]
    scared: bool
    home: {entity: house}
    plot: {entity: field}
  house: {position: vector}
  field: {position: vector}
  well: {position: vector}
  tavern: {position: vector, price: number}
  wolf: {position: vector}

curves:
  night: {points: [[0.2, 1], [0.27, 0.15], [0.85, 0.15], [0.92, 1]]}
  day: {points: [[0.22, 0], [0.3, 1], [0.72, 1], [0.8, 0]]}

considerations:
  no_wolf_there: {input: "exists(wolf, within=150, around=target)", invert: true}
  short_walk: {input: "path_distance(walls, target)", range: [1500, 0], output: [0.6, 1]}

trees:
  walk_there: {task: walk, args: {way: "=path(walls, target)"}}

# Each task, and each decision without a `do`, is carried out by the method of its name in villager.gd.
brains:
  villager:
    momentum: 1.4
    decisions:
      flee:
        priority: 1
        targets: {kinds: wolf, within: 210}
        when: distance < 120 or scared      # starts at 120 pixels, gives up at 210
      eat:
        targets: tavern
        when: money >= target.price
        considerations:
          - {input: hunger, curve: {logistic: {midpoint: 0.6}}}
          - no_wolf_there
        do: [{tree: walk_there}, eat]
      sleep:
        targets: {ref: home}
        considerations:
          - {input: world.hour, curve: night}
          - {input: tiredness, output: [0.7, 1]}
        do: [{tree: walk_there}, sleep]
      work:
        weight: 0.5
        targets: {ref: plot}
        considerations:
          - {input: world.hour, curve: day}
          - {input: money, invert: true, output: [0.4, 1]}
          - no_wolf_there
        do: [{tree: walk_there}, work]
      chat:
        weight: 0.9
        targets: well
        considerations:
          - {input: loneliness, curve: quadratic}
          - no_wolf_there
          - short_walk
        do: [{tree: walk_there}, chat]
      idle: {weight: 0.1}
