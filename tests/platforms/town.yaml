# Reaches the parts of the kernel that small random libraries do not.
grids: {walls: {}}
kinds:
  guard: {position: vector, facing: vector, health: [0, 100]}
  thief: {position: vector, facing: vector, health: [0, 100]}
  stall: {position: vector, facing: vector, health: [0, 100]}
maps:
  danger: {grid: walls, stamp: [{kinds: thief, strength: health / 20, radius: 8}], half_life: 2, spread: 3}
brains:
  guard:
    senses:
      of: [thief]
      sight: {range: 12, angle: 120, keep_range: 15, blocked_by: walls}
      hearing: 1.5
      memory: 2
    decisions:
      chase:
        targets: thief
        when: sees(target)
        limit: {per_target: 3}
        considerations: [{input: distance, range: [15, 0], curve: logistic}]
        do: [{task: run, args: {to: =target.position}}, {wait: 1}, strike]
      hide:
        priority: 1
        when: health < 3
        targets: {points: {radius: 6, spacing: 2, on: walls}}
        considerations:
          - {input: "influence(danger, target)", range: [9, 0]}
          - {input: "path_distance(walls, target, self)", range: [30, 0]}
        do: {task: follow, args: {way: "=path(walls, target, cost=danger)"}}
      shop:
        targets: stall
        weight: 0.4
        cooldown: 2
        considerations: [{input: target.health}, {input: distance, range: [90, 0]}]
      gather:
        weight: 0.3
        considerations: [{input: "count(guard, within=4)", range: [0, 12]}]
  thief:
    pick: weighted
    decisions:
      rob: {targets: {kinds: stall, nearest: 3}, considerations: [{input: target.health}]}
      lurk: {weight: 0.3, when: "not clear(walls, nearest(guard))"}
