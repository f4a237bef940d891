# Two teams with one brain, on a field with walls to hide behind. The fallen come back at their camp.
#
# Save this file while the demo runs, and the soldiers change at once. Things to try:
#   - give `flank` the weight `1.1 if team == "red" else 0`: blows from behind count double
#   - give `retreat` the weight 0: a fight to the death
#   - in `heal`, set `self: false`: nobody may bandage their own wounds
#   - give both maps the `strength` 0: the wounded run home straight through the enemy

grids: {walls: {}} # the game sends the cells

kinds:
  soldier:
    position: vector
    facing: vector
    team: {enum: [red, blue]}
    health: [0, 100]
    bandages: [0, 2] # restocked at the camp
    breath: [0, 1] # 0 after a shout, and 1 when there is breath for another
    camp: {entity: camp}
  camp:
    position: vector
    team: {enum: [red, blue]}

# Where each team's enemies are, or lately were.
maps:
  danger_to_red:
    grid: walls
    stamp: [{kinds: soldier, when: team == "blue", strength: 4, radius: 10}]
    half_life: 1
  danger_to_blue:
    grid: walls
    stamp: [{kinds: soldier, when: team == "red", strength: 4, radius: 10}]
    half_life: 1

trees:
  # The host finds the waypoints, and the game follows them.
  shortest_way: {task: $task, args: {way: "=path(walls, target)"}}
  # With a map as its cost, a path takes a detour where that is safer.
  safest_way:
    selector:
      - [{check: team == "red"}, {task: $task, args: {way: "=path(walls, target, cost=danger_to_red)"}}]
      - [{check: team == "blue"}, {task: $task, args: {way: "=path(walls, target, cost=danger_to_blue)"}}]

inputs:
  in_view: clear(walls, target) # only then can a soldier walk straight at it
  exposed: exists(soldier, within=16, where=other.team != team and clear(walls, other))
  target_exposed: exists(soldier, within=20, where=other.team != team and clear(walls, other, target))
  # Measured towards the soldier, so that all the points that it weighs share one search.
  risk_of_way: >-
    path_distance(walls, target, self, cost=danger_to_red) if team == "red"
    else path_distance(walls, target, self, cost=danger_to_blue)
  danger_at_target: influence(danger_to_red, target) if team == "red" else influence(danger_to_blue, target)
  enemies_near: count(soldier, within=9, where=other.team != team)
  friends_near: count(soldier, within=9, where=other.team == team)
  friends_at_target: >-
    count(soldier, within=4, around=target, where=other.team == team and other.has("fighting"))
  # 1 when the target looks straight at this soldier, and -1 when its back is turned.
  seen_by_target: dot(target.facing, normalize(position - target.position))

considerations:
  close: {name: close, input: distance, invert: true, output: [0.4, 1]}
  fit: {name: fit, input: health, range: [10, 60], output: [0.2, 1]}

brains:
  soldier:
    interval: 0.2
    decisions:
      attack:
        targets: {kinds: soldier, within: 16}
        when: target.team != team and in_view
        weight: 0.8
        momentum: 1.3
        commit: 0.7 # long enough to land a blow
        considerations:
          - fit
          - close
          - {name: weak, input: target.health, invert: true, output: [0.8, 1]}

      flank:
        targets: {kinds: soldier, within: 14}
        when: target.team != team and in_view and not has("fighting")
        weight: 1.1
        commit: 1
        cooldown: {done: 2, stopped: 2} # or two who turn after each other would only dance
        considerations:
          - {name: pinned, input: friends_at_target, range: [0, 1]}
          - {name: seen, input: seen_by_target, range: [-0.5, -0.2]}
          - fit
          - close

      # The targets are points: those nearby that a wall hides from every enemy.
      take_cover:
        targets: {points: {radius: 12, spacing: 2, on: walls}}
        when: health < 60 and bandages >= 1 and exposed and not target_exposed
        weight: 1.5
        limit: {per_target: 1} # or all would pile into the best spot
        commit: until_done
        considerations:
          - {name: reachable, input: risk_of_way, range: [120, 0]}
          - {name: safe, input: danger_at_target, range: [8, 0]}
        do: [{tree: safest_way, with: {task: dash}}, patch_up]

      retreat:
        targets: {ref: camp}
        momentum: 2 # once running, keep running
        considerations:
          - {name: hurt, input: health, invert: true, curve: {logistic: {midpoint: 0.6}}}
          - {name: pressed, input: enemies_near, range: [0, 2], output: [0.5, 1]}
        do: {tree: safest_way, with: {task: retreat}}

      call_for_help:
        when: breath >= 1 and enemies_near > friends_near + 1
        commit: until_done
        considerations:
          - {name: outnumbered, input: enemies_near - friends_near, range: [0, 2]}

      answer_call:
        targets: {kinds: soldier, within: 60}
        when: target.team == team and target.has("calling") and distance > (6 if running(answer_call) else 12)
        weight: 0.7
        commit: 1
        considerations:
          - fit
          - {name: close, input: "path_distance(walls, target)", range: [60, 0], output: [0.4, 1]}
        do: {tree: shortest_way, with: {task: answer_call}}

      heal:
        targets: {kinds: soldier, within: 14, self: true}
        when: target.team == team and in_view and bandages >= 1
        weight: 1.3
        considerations:
          - {name: wounded, input: target.health, range: [85, 30]}
          - {name: calm, input: enemies_near, range: [3, 0]}
          - close

      advance:
        targets: camp
        when: target.team != team
        weight: 0.15
        do: {tree: shortest_way, with: {task: advance}}
