# Knights who pick their fights with a trained model, and ask a slow one how they feel.
# `win_chance` and `boldness` are Python functions in learned.py, so every command needs --plugin:
#
#   brainhost serve . --plugin learned.py

kinds:
  knight:
    position: vector
    health: {range: [0, 100], default: 100}
    strength: [0, 10]
    victories: number
  bandit:
    position: vector
    health: {range: [0, 100], default: 100}
    strength: [0, 10]

brains:
  knight:
    interval: 0.25
    decisions:
      attack:
        # The model sees only the pairs that pass these filters.
        targets: {kinds: bandit, within: 30, nearest: 4}
        when: target.health > 0
        considerations:
          - {input: win_chance, range: [0.4, 1]}
          - {input: distance, invert: true, output: [0.5, 1]}

      flee:
        priority: 1
        targets: {kinds: bandit, within: 10}
        when: target.health > 0 and win_chance < 0.25

      # `boldness` is 0.5 until the slow model has answered, and a knight rests meanwhile.
      seek_glory:
        considerations: [{input: boldness, output: [0, 0.2]}]

      rest: {weight: 0.12}
