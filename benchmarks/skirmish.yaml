# The sparse workload: every search has a radius, and finds about 30 soldiers however large the armies are.
kinds:
  crate:
    position: vector
    stock: [0, 10]
  soldier:
    position: vector
    team: {enum: [red, blue]}
    health: [0, 100]
    ammo: [0, 30]
    morale: [0, 1]
    medic: bool

inputs:
  comrades: count(soldier, where=team == other.team, within=12)
  enemies: count(soldier, where=team != other.team, within=12)
  is_enemy: team != target.team

brains:
  soldier:
    combine: compensated
    decisions:
      shoot:
        targets: {within: 12, kinds: soldier}
        when: ammo >= 1 and is_enemy
        considerations:
          - {name: loaded, input: ammo, curve: {power: 0.5}}
          - {name: steady, input: morale, output: [0.4, 1]}
          - {name: standing off, input: distance, curve: {logistic: {midpoint: 0.4}}}
          - {name: weak, input: target.health, range: [100, 0], curve: {power: 1.5}, output: [0.2, 1]}
      stab:
        targets: {within: 4, kinds: soldier}
        when: is_enemy
        considerations:
          - {name: close, input: distance, range: [4, 0], curve: {logistic: {midpoint: 0.3, steepness: 8}}}
          - {name: stronger, input: target.health - health, range: [100, -100]}
      heal:
        targets: {within: 12, kinds: soldier}
        when: medic and not is_enemy
        considerations:
          - {name: close, input: distance, output: [1, 0.4]}
          - {name: hurt, input: target.health, range: [100, 0], curve: {power: 2}}
      resupply:
        targets: {within: 25, kinds: crate}
        considerations:
          - {name: running low, input: ammo, range: [30, 0], curve: {power: 2}}
          - {name: stocked, input: target.stock, curve: {power: 0.5}}
          - {name: close, input: distance, range: [25, 0]}
      retreat:
        considerations:
          - {name: outnumbered, input: enemies - comrades, range: [-10, 10]}
          - {name: hurt, input: health, range: [100, 0], curve: {logistic: {midpoint: 0.7, steepness: 12}}}
      rally:
        considerations:
          - {name: in company, input: comrades, range: [0, 20]}
          - {name: shaken, input: morale, range: [1, 0], curve: {power: 2}}
        weight: 0.7
      hold:
        weight: 0.1
