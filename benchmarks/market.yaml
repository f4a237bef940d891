# The dense workload: no `within`, so the pairs are shoppers times stalls.
kinds:
  shopper:
    position: vector
    hunger: [0, 100]
    money: [0, 100]
    tiredness: [0, 100]
  stall:
    position: vector
    price: [0, 50]
    quality: [0, 1]
    queue: [0, 10]

considerations:
  appetite: {input: hunger, output: [0.2, 1], curve: {power: 0.7}}
  short_walk:
    input: distance
    range: [150, 0]
    curve: {logistic: {midpoint: 0.6, steepness: 8}}
  good_wares: {input: target.quality, output: [0.3, 1], curve: {power: 1.5}}
  affordable: {input: target.price / money, range: [1, 0], output: [0.4, 1]}
  short_queue: {input: target.queue, output: [1, 0.5]}

brains:
  shopper:
    decisions:
      buy:
        targets: stall
        when: target.price <= money
        considerations: [appetite, short_walk, good_wares, affordable, short_queue]
      rest:
        considerations:
          - {input: tiredness, curve: {power: 3}}
        weight: 0.5
      wander:
        weight: 0.05
