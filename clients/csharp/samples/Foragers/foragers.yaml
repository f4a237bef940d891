# Edit and save while the game plays: try a larger `within` for flee, or a wider range for `carried`.
kinds:
  forager: {position: vector, carried: [0, 3]}
  berry: {position: vector}
  camp: {position: vector}
  bear: {position: vector}
brains:
  forager:
    decisions:
      flee:
        priority: 1
        targets: {kinds: bear, within: 5}
        considerations: [{input: distance, invert: true}]
      pick:
        targets: berry
        considerations:
          - {input: carried, invert: true}
          - {input: distance, range: [60, 0], curve: quadratic}
      deliver:
        targets: camp
        considerations: [{input: carried, curve: {power: 3}}]
      rest: {weight: 0.01}
