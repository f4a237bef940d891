# Two teams with one brain. The fallen come back at their camp.
#
# Save this file while the demo runs, and the soldiers change at once. Things to try:
#   - give `flank` the weight `1.1 if team == "red" else 0`: blows from behind count double
#   - give `retreat` the weight 0: a fight to the death
#   - in `heal`, set `self: false`: nobody may bandage their own wounds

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

inputs:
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
        when: target.team != team
        weight: 0.8
        momentum: 1.3
        considerations:
          - fit
          - close
          - {name: weak, input: target.health, invert: true, output: [0.8, 1]}

      flank:
        targets: {kinds: soldier, within: 14}
        when: target.team != team and not has("fighting")
        weight: 1.1
        considerations:
          - {name: pinned, input: friends_at_target, range: [0, 1]}
          - {name: seen, input: seen_by_target, range: [-0.5, -0.2]}
          - fit
          - close

      retreat:
        targets: {ref: camp}
        momentum: 2 # once running, keep running
        considerations:
          - {name: hurt, input: health, invert: true, curve: {logistic: {midpoint: 0.6}}}
          - {name: pressed, input: enemies_near, range: [0, 2], output: [0.5, 1]}

      call_for_help:
        when: breath >= 1 and enemies_near > friends_near + 1
        considerations:
          - {name: outnumbered, input: enemies_near - friends_near, range: [0, 2]}

      answer_call:
        targets: {kinds: soldier, within: 60}
        when: target.team == team and target.has("calling") and distance > 6
        weight: 0.7
        considerations: [fit, close]

      heal:
        targets: {kinds: soldier, within: 14, self: true}
        when: target.team == team and bandages >= 1
        weight: 1.3
        considerations:
          - {name: wounded, input: target.health, range: [85, 30]}
          - {name: calm, input: enemies_near, range: [3, 0]}
          - close

      advance:
        targets: camp
        when: target.team != team
        weight: 0.15
