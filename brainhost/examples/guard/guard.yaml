# Guards who are idle, suspicious or alert. Each mood is a state, and holds the kind of node that suits it:
# a choice of where to patrol, a tree to look into a noise, and a plan to deal with an intruder.
#
# Save this file while the demo runs, and the guards change at once. Things to try:
#   - give `return_spear` the weight 0: guards stay armed, and their plans shrink to one step
#   - raise the `radius` of the alarm to 100: everyone comes
#   - delete the `limit` of `investigate`: all who hear a noise leave their rounds
#   - misspell `armed` in the `gives` of `get_weapon`, and read the error

kinds:
  guard: {position: vector}
  intruder: {position: vector}
  post: {position: vector, unwatched: [0, 60]} # seconds since a guard looked around there
  armory: {position: vector}
  vault: {position: vector}
  gate: {position: vector}

# All that a guard can tell about the intruder is here. The game adds the events `noise` and `colleague`.
inputs:
  spots_intruder: exists(intruder, within=9)
  lost_intruder: not exists(intruder, within=70)

trees:
  # A lock names a part of the guard. While this holds the head, no glance can turn it.
  look_around: {lock: [head], do: {task: look_around, args: {seconds: $seconds}}}

brains:
  guard:
    interval: 0.2

    # A reaction runs beside the state, so the guard walks on as it glances.
    # It fails while the head is locked, and stops if the state takes the head.
    react:
      colleague: {lock: [head], do: glance}

    states:
      idle:
        transitions:
          - &spotted {when: spots_intruder, to: alert}
          - &called {on: alarm, to: alert}
          - {on: noise, to: suspicious}
        decisions:
          patrol:
            targets: post
            limit: {per_target: 1} # spreads the guards over the posts
            commit: until_done
            weight: 0.5
            considerations:
              - {name: unwatched, input: target.unwatched, output: [0.05, 1]}
              - {name: nearby, input: distance, range: [0, 45], invert: true, output: [0.2, 1]}
            do: [walk, {tree: look_around, with: {seconds: 2}}]
          return_spear:
            targets: armory
            when: has("spear")
            do: [{task: walk, args: {speed: 5.5}}, rack_spear]

      suspicious:
        enter: {emit: bark, args: {text: "Hm?"}}
        transitions:
          - *spotted
          - *called
          - {on: done, to: idle}
          - {after: 15, to: idle}
        decisions:
          # The nearest guard goes to look. The others stop to listen, and then walk on.
          investigate:
            limit: {total: 1}
            commit: until_done
            considerations:
              - {name: nearest, input: distance(event_position("noise")), range: [40, 0], output: [0.5, 1]}
            do:
              - listen
              - {task: walk, args: {to: =event_position("noise"), speed: 4.5}}
              - {tree: look_around, with: {seconds: 3}}
          stay_put:
            weight: 0.1
            commit: until_done
            do: {task: listen, args: {seconds: 4.5}}

      alert:
        # An emit with a radius is also an event for the guards in it. One who was called does not pass it on.
        enter:
          selector:
            - check: event("alarm")
            - {emit: alarm, radius: 30, args: {text: Intruder!}}
        transitions:
          - {on: done, to: idle}
          - {when: lost_intruder, to: idle}
        do:
          lock: [head] # no time for colleagues
          do:
            # Nobody wrote "armory, weapon, intruder". The planner finds it, and skips what is true already.
            facts:
              armed: has("spear")
              at_armory: distance(nearest(armory)) < 5
              intruder_down: null # no condition: it is true once an action that gives it is done
            goals:
              stop_intruder: {want: {intruder_down: true}}
            actions:
              go_to_armory:
                cost: distance(nearest(armory)) / 10
                gives: {at_armory: true}
                target: nearest(armory)
                do: {timeout: 12, do: run}
              get_weapon:
                needs: {at_armory: true}
                gives: {armed: true}
                do: [take_spear, {emit: bark, args: {text: Armed!}}]
              attack:
                needs: {armed: true}
                gives: {intruder_down: true}
                target: nearest(intruder)
                do:
                  - run
                  - {emit: bark, args: {text: Halt!}}
                  - until_fail: thrust # a task fails when its target is gone

  # The opposition, who fears only an armed guard.
  intruder:
    interval: 0.2
    decisions:
      rob:
        targets: {kinds: vault, nearest: 1}
        weight: 0.5
        do: [{task: walk, args: {speed: 4.5}}, pick_lock]
      slip_out:
        targets: {kinds: gate, nearest: 1}
        when: has("loot") or exists(guard, within=10, where=other.has("spear"))
        commit: until_done
