# Edit and save while the game plays: try a larger `within` for flee, or another weight for rest.
kinds:
  sheep: {position: vector, hunger: [0, 100]}
  grass: {position: vector}
  wolf: {position: vector}
brains:
  sheep:
    decisions:
      flee:
        priority: 1
        targets: {kinds: wolf, within: 4}
        considerations: [{input: distance, invert: true}]
      graze:
        targets: grass
        considerations:
          - {input: hunger}
          - {input: distance, range: [40, 0]}
      rest: {weight: 0.3}
