# A village and its wolf. Nobody has a timetable: the day comes out of the three curves below.
#
# Save this file while the demo runs, and the villagers change at once. Things to try:
#   - set the weight of `work` to 0: the money runs out, and the village lives on berries
#   - swap `night` and `working_day` in `sleep` and `work`: a night shift
#   - in `eat`, set `per_target` to 1: the hungry work on until the one seat is free
#   - set the wolf's `within: 12` to 40
#   - misspell a field: the error shows, and the last good brain plays on

world:
  hour: [0, 24]

kinds:
  villager:
    position: vector
    hunger: [0, 100]
    tiredness: [0, 100]
    loneliness: [0, 100]
    fear: [0, 1] # 1 while running away, then it fades
    money: [0, 30]
    home: {entity: house}
  house: {position: vector, beds: number}
  tavern: {position: vector, price: number, seats: number}
  farm: {position: vector}
  wolf: {position: vector, stamina: [0, 100]}
  thicket: {position: vector, scent: [0, 1]} # the wolf's own mark, which fades
  den: {position: vector}

inputs:
  wolf_distance: distance(nearest(wolf))

# Along x, 0 is midnight, 0.25 is 6:00, 0.5 is noon and 0.75 is 18:00.
curves:
  night: {points: [[0, 1], [0.22, 1], [0.29, 0.05], [0.85, 0.05], [0.93, 1]]}
  working_day: {points: [[0.28, 0], [0.35, 1], [0.68, 1], [0.78, 0]]}
  evening: {points: [[0.3, 0], [0.66, 0.3], [0.76, 1], [0.88, 1], [0.95, 0]]}

considerations:
  nearby: {name: nearby, input: distance, range: [0, 80], invert: true, output: [0.6, 1]}
  safe: {name: safe, input: wolf_distance, range: [6, 12]}

brains:
  villager:
    interval: 0.3
    decisions:
      # Survival. While any of these three is valid, they compete among themselves,
      # and nothing of a lower priority counts, whatever it scores.
      flee:
        priority: 1
        targets: {kinds: wolf, within: 16}
        # Starts at 7 paces. Fear keeps it going to 14, so nobody dithers at the edge.
        when: distance < 7 + 7 * fear and not has("asleep")
        considerations:
          - {name: close, input: distance, invert: true, output: [0.5, 1]}

      forage:
        priority: 1
        targets: thicket
        when: hunger >= 95
        weight: 0.3
        considerations:
          - nearby
          - {name: no wolf there, input: "distance(target, nearest(wolf))", range: [5, 20]}

      collapse:
        priority: 1
        when: tiredness >= (70 if running(collapse) else 98)
        weight: 0.4

      # Daily life.
      eat:
        targets: tavern
        when: money >= target.price
        # A seat is booked on setting out. The hungriest get them, and the rest go on with their day.
        limit: {per_target: target.seats}
        weight: 1.2
        considerations:
          - {name: hungry, input: hunger, curve: {logistic: {midpoint: 0.65, steepness: 12}}}
          - nearby

      sleep:
        targets: house
        limit: {per_target: target.beds} # who finds the beds at home taken sleeps at a neighbour's
        momentum: 1.3 # more than the pull of home, so nobody changes beds in the night
        considerations:
          - {name: home, input: target == home, output: [0.8, 1]}
          - {name: night, input: world.hour, curve: night}
          - {name: tired, input: tiredness, output: [0.75, 1]}

      work:
        targets: farm
        weight: 0.9
        considerations:
          - {name: daytime, input: world.hour, curve: working_day}
          - {name: poor, input: money, invert: true, output: [0.5, 1]}
          - nearby

      socialise:
        targets: {kinds: villager, within: 50}
        when: not target.has("asleep")
        considerations:
          - {name: evening, input: world.hour, curve: evening}
          - {name: lonely, input: loneliness, output: [0.15, 1]}
          - nearby
          - safe

      idle:
        weight: 0.1

  wolf:
    interval: 0.3
    decisions:
      stalk:
        targets: {kinds: villager, within: 12}
        when: not target.has("asleep")
        momentum: 2 # a chase, once begun, goes on
        considerations:
          - {name: fresh, input: stamina, range: [40, 100]}
          - {name: close, input: distance, invert: true, output: [0.6, 1]}

      prowl:
        targets: thicket
        weight: 0.4
        considerations:
          - {name: unmarked, input: target.scent, invert: true}
          - nearby

      rest:
        targets: den
        momentum: 20 # so that it gets up rested, not at the first whiff of a villager
        considerations:
          - {name: spent, input: stamina, invert: true, curve: quadratic}
