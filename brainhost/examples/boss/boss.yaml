# A boss in three phases. The phases are states, each attack pattern is a named tree, and one tree, `fight`,
# serves every phase with other parameters. A raider's bash breaks off any pattern, except for the slam.
#
# Save this file while the demo runs, and the fight changes at once. Things to try:
#   - give phase `one` the `pause` 0.2
#   - give the slam the `seconds` 0.6: too quick to dodge
#   - replace `uninterruptible` in `slam` with `sequence`: now a bash stops it
#   - add a pattern of your own to `trees`, and to the `random` of a phase

kinds:
  boss:
    position: vector
    health: {range: [0, 100], default: 100}
  raider:
    position: vector
    health: {range: [0, 100], default: 100}
  fountain: {position: vector}

trees:
  # The attack patterns.
  combo:
    target: nearest(raider)
    do:
      - {timeout: 3, do: stomp} # gives up on a raider who keeps running
      - {repeat: $swipes, do: {task: swipe, args: {damage: 10}}}

  rocks:
    repeat: $count
    do:
      target: highest(raider, of=distance(other)) # picked again for each rock
      do: {task: throw_rock, args: {damage: 15}}

  # Nothing stops this. A change of phase waits until it has landed, and a bash meanwhile is wasted.
  # It has no target either, as a task fails when its target falls.
  slam:
    uninterruptible:
      - {emit: slam_warning, radius: 14, args: {text: SLAM}}
      - {task: slam, args: {seconds: 1.6, radius: 8, damage: 40}}

  roar:
    uninterruptible:
      - {emit: shockwave, args: {paces: 12, text: ROAR}}
      - roar

  # A state machine inside a tree inside a state: any node can stand in any other.
  fight:
    states:
      attacking:
        transitions: [{on: bashed, to: staggered}]
        do: # starts again whenever it ends
          - succeed: $patterns # so that a pattern that fails still gets its pause
          - wait: $pause
      staggered:
        transitions: [{on: done, to: attacking}]
        do: reel

brains:
  boss:
    # These apply in every state, and the first that holds counts, so the lowest health comes first.
    transitions:
      - {when: health <= 33, to: three}
      - {when: health <= 66, to: two}
    states:
      one:
        do:
          tree: fight
          with:
            pause: 2
            patterns:
              random:
                - {weight: 3, do: {tree: combo, with: {swipes: 2}}}
                - {tree: rocks, with: {count: 1}}

      two:
        do:
          - tree: roar # once, as `fight` never ends
          - tree: fight
            with:
              pause: 1.2
              patterns:
                random:
                  - {weight: 2, do: {tree: combo, with: {swipes: 3}}}
                  - {tree: rocks, with: {count: 2}}
                  # A weight is an expression: the thicker the crowd, the likelier the slam.
                  - {weight: "count(raider, within=8)", do: {tree: slam}}

      three:
        do:
          - tree: roar
          - tree: fight
            with:
              pause: 0.5
              patterns:
                random:
                  - {weight: 2, do: [{tree: combo, with: {swipes: 2}}, {tree: slam}]}
                  - {tree: rocks, with: {count: 3}}

  # The raiders stand in for players.
  raider:
    interval: 0.2
    decisions:
      dodge:
        priority: 1
        targets: {kinds: boss, within: 10}
        when: event("slam_warning")
        commit: until_done
        do: [{task: dodge, args: {seconds: 1.1}}, {wait: 0.6}]
      recover:
        targets: fountain
        when: health < (95 if running(recover) else 30) or not exists(boss)
      bash:
        targets: {kinds: boss, within: 6}
        when: random() < 0.02
        limit: {total: 1}
        cooldown: 20
        commit: until_done
        weight: 0.8
      attack:
        targets: boss
        weight: 0.5
