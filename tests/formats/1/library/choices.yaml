brains:
  scorer:
    momentum: 1
    combine: product
    decisions:
      linear: {considerations: [{input: x, curve: {linear: {slope: 2, intercept: 0.1}}}]}
      quadratic: {considerations: [{input: x, curve: quadratic}]}
      power: {considerations: [{input: x, curve: {power: 3}}]}
      logistic: {considerations: [{input: x, curve: {logistic: {steepness: 4, midpoint: 0.5}}}]}
      step: {considerations: [{input: x, curve: {step: 0.25}}]}
      drawn: {considerations: [{input: x, curve: ramp}]}
      keys: {considerations: [{input: x, curve: {keys: [[0, 0, 0, 0], [1, 1, 0, 0]]}}]}
      iaus: {considerations: [{input: x, curve: {iaus: {type: polynomial, m: 2, k: 2, b: 0.1, c: -0.25}}}]}
      shaped: {considerations: [{name: rank, input: y, range: [100, 50], output: [1, 2]}], weight: half}
      product: {considerations: [{input: x, weight: 2}, turned]}
      geometric_mean: {combine: geometric_mean, considerations: [plain, turned]}
      compensated: {combine: compensated, considerations: [plain, turned]}
      mean: {combine: mean, considerations: [{input: x, weight: 3}, turned]}
      sum: {combine: sum, considerations: [plain, turned]}
      min: {combine: min, considerations: [plain, turned]}
      max: {combine: max, considerations: [plain, turned]}
  diner:
    interval: 0.5
    decisions:
      eat:
        targets: {kinds: inn, within: 20, nearest: 2}
        when: money >= target.price
        considerations: [{input: distance, invert: true}]
        limit: {per_target: target.seats, total: 2, group: meals}
        cooldown: {done: 5, stopped: 0, failed: 2}
        momentum: 1.5
      sleep: {targets: {ref: home}, when: world.hour >= 22, priority: 1, commit: 3}
      faint: {targets: {kinds: diner, self: true}, when: target == self and money < 0, priority: 2, uninterruptible: true}
      idle: {weight: 0.1, min_score: 0.05}
  gambler:
    noise: 0.05
    pick: {top: 2}
    decisions: {red: {}, black: {}, zero: {weight: 0.5}}
  hero:
    use: [bow]
    decisions:
      heal:
        band: support
        points:
          - {add: 2}
          - {points: [{add: 3}], when: health < 90}
          - first: [{add: 30, when: health < 10}, {add: 5, when: health < 50}]
