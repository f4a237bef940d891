# A first brain. Run `brainhost serve` on this folder, connect your game, and edit while it plays.
# `brainhost check` on this folder lists every mistake, with its line.

# Facts about the whole game. Brains read them as `world.hour`.
world:
  hour: [0, 24]

# The kinds of entity in your game, and the fields of each that brains may read.
# Your game's client sends just these. Add one here, and it starts to flow.
kinds:
  npc:
    position: vector # `distance` and `within` look for this name
    hunger: [0, 100] # a number, with the range that it usually spans
    health: {range: [0, 100], default: 100} # 100 until the game says otherwise
  food:
    position: vector
  enemy:
    position: vector

# Expressions with a name, to use in any other expression.
inputs:
  enemies_near: count(enemy, within=10)

brains:
  # A brain drives every entity of the kind that has its name.
  npc:
    interval: 0.25 # seconds between thinks
    momentum: 1.15 # a bonus for what is already running, against dithering

    # Each decision is scored once for each of its targets, and the best pair wins.
    # Your game is told its name and its target, carries it out, and may report it done or failed.
    decisions:
      eat:
        targets: {kinds: food, within: 50}
        # A consideration turns an input into a score from 0 to 1. The scores multiply, so a 0 vetoes.
        considerations:
          # Next to nothing while fed, then a steep rise around 60.
          - {input: hunger, curve: {logistic: {midpoint: 0.6}}}
          # Nearer is better, but `output` keeps far food at half marks.
          - {input: distance, invert: true, output: [0.5, 1]}

      sleep:
        when: world.hour >= 22 or world.hour < 6 # a plain condition, in Python's syntax
        weight: 0.6 # multiplies the score

      flee:
        priority: 1 # while this has a valid pair, lower priorities do not compete
        targets: {kinds: enemy, within: 10}
        when: health < 50 or enemies_near >= 2
        considerations:
          - {input: distance, invert: true, output: [0.1, 1]}

      # With no considerations the score is the weight: the bar that everything else must clear.
      wander:
        weight: 0.1
