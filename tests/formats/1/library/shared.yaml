# With the files beside it, this uses every key and function of format 1.
format: 1
world: {hour: [0, 24]}
relations: {aggro: [0, 100]}
kinds:
  inn: {position: vector, price: number, seats: {range: [0, 9], default: 1}}
  wolf: {position: vector, power: number}
  scorer: {x: [0, 1], y: [0, 100]}
  diner: {position: vector, money: number, home: {entity: inn}}
  gambler: {}
  hero: {health: number}
  reader:
    position: vector
    facing: vector
    brave: bool
    stance: {enum: [stand, crouch]}
    gait: {enum: {walk: 1, run: 4}}
  worker: {position: vector, ready: bool}
  sentry: {health: number}
  soldier: {position: vector}
  guard: {position: vector, facing: vector}
inputs:
  half: x / 2
curves:
  ramp: {points: [[0, 0], [0.5, 0.2], [1, 1]]}
considerations:
  plain: &plain {input: x}
  turned: {<<: *plain, invert: true}
bands: {support: [25, 45]}
sets:
  bow: {when: has("bow"), decisions: {shoot: {points: 50}}}
trees:
  cast: [{emit: chant_$spell}, {task: $spell, args: {power: $power}}]
grids: {walls: {plane: xz}}
maps:
  danger:
    grid: walls
    stamp: [{kinds: wolf, strength: power, radius: 4, when: power > 1}]
    half_life: 2
    spread: 0
