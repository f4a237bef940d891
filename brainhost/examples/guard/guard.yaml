# A small stealth game. Guards know only what they see and hear, and are idle, suspicious or alert. Each mood is
# a state, and holds the kind of node that suits it: a choice of where to patrol, a tree to look into a noise,
# and a plan to deal with an intruder.
#
# Save this file while the demo runs, and the guards change at once. Things to try:
#   - narrow the guards' `angle` from 100 to 30: they spot the thief later, or not at all
#   - give `return_spear` the weight 0: guards stay armed, and their plans shrink
#   - raise the `radius` of the alarm to 100: everyone comes
#   - delete the `limit` of `investigate`: one bottle draws all who hear it
#   - misspell `armed` in the `gives` of `get_weapon`, and read the error

grids: {walls: {}} # the game sends the cells

kinds:
  guard: {position: vector, facing: vector}
  intruder: {position: vector}
  post: {position: vector, unwatched: [0, 60]} # seconds since a guard looked around there
  armory: {position: vector}
  vault: {position: vector}
  gate: {position: vector}

maps:
  # High near the guards. The thief's paths bend around it.
  watched: {grid: walls, stamp: [{kinds: guard, strength: 6, radius: 14}]}

inputs:
  sees_intruder: exists(intruder, where=sees(other))
  # A guard counts only the intruders it knows of, and has each where it last saw or heard it.
  has_lead: exists(intruder) or since_event("alarm") < 20
  lead: last_position(nearest(intruder)) if exists(intruder) else event_position("alarm")

trees:
  # The host finds the way around the walls, and the game follows the waypoints.
  go: {task: $gait, args: {way: "=path(walls, target)"}}

  # A lock names a part of the guard. While this holds the head, no glance can turn it.
  look_around: {lock: [head], do: {task: look_around, args: {seconds: $seconds}}}

  # An emit with a radius is also an event for the guards in it, and walls do not stop it.
  raise_alarm: {emit: alarm, radius: 35, args: {text: Intruder!}}

  # Look behind a corner nearby. The limit sends each guard to another.
  search:
    decisions:
      search:
        targets: {points: {radius: 10, spacing: 4, on: walls}}
        # Measured towards the guard, so that all the points share one search.
        when: 4 < path_distance(walls, target, self) < 16
        limit: {per_target: 1}
        commit: until_done
        considerations:
          - {name: hidden, input: "not clear(walls, target)", output: [0.3, 1]}
          - {name: hunch, input: random(), output: [0.5, 1]}
        do: [{tree: go, with: {gait: walk}}, {task: look_around, args: {seconds: 1.5}}]

brains:
  guard:
    interval: 0.2

    senses:
      of: [intruder]
      sight:
        range: 14
        keep_range: 22 # once seen, the thief is harder to lose
        angle: 200 if running(alert) else 100
        blocked_by: walls
      memory: 20

    # A reaction runs beside the state, so the guard walks on as it glances, and its cone turns with its head.
    # It fails while the head is locked, and stops if the state takes the head.
    react:
      colleague: {lock: [head], do: glance}

    states:
      idle:
        transitions:
          - &spotted {when: sees_intruder, to: alert}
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
              - {name: nearby, input: "path_distance(walls, target)", range: [45, 0], output: [0.2, 1]}
            do: [{tree: go, with: {gait: walk}}, {tree: look_around, with: {seconds: 2}}]
          return_spear:
            targets: armory
            when: has("spear")
            do: [{task: walk, args: {way: "=path(walls, target)", speed: 5.5}}, rack_spear]

      # A lock being picked and a bottle that smashes are the same `noise` to a guard.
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
              - {task: listen, args: {to: =event_position("noise")}}
              - {task: walk, args: {way: '=path(walls, event_position("noise"))', speed: 4.5}}
              - {tree: look_around, with: {seconds: 3}}
          stay_put:
            weight: 0.1
            commit: until_done
            do: {task: listen, args: {to: =event_position("noise"), seconds: 3}}

      alert:
        # One who was only called does not pass the alarm on, as it would lead the others astray.
        enter: {selector: [{check: not sees_intruder}, {tree: raise_alarm}]}
        transitions:
          - {on: done, to: idle}
          - {on: all_clear, to: idle}
          - {on: failed, to: idle} # no plan is left: the search found nobody
        do:
          lock: [head] # no time for colleagues
          do:
            # Nobody wrote "armory, weapon, intruder". The planner finds it, skips what is true already,
            # and puts in `track_down` whenever the intruder is out of sight.
            facts:
              armed: has("spear")
              at_armory: path_distance(walls, nearest(armory)) < 6
              in_sight: sees_intruder
              intruder_down: null # no condition: it is true once an action that gives it is done
            goals:
              stop_intruder: {want: {intruder_down: true}}
            actions:
              go_to_armory:
                cost: distance(nearest(armory)) / 10
                gives: {at_armory: true}
                target: nearest(armory)
                do: {timeout: 12, do: {tree: go, with: {gait: run}}}
              get_weapon:
                needs: {at_armory: true}
                gives: {armed: true}
                do: [take_spear, {emit: bark, args: {text: Armed!}}]
              track_down:
                when: has_lead
                needs: {armed: true}
                gives: {in_sight: true}
                do:
                  reactive_selector:
                    - check: sees_intruder # ends the search at any step
                    - - {task: run, args: {way: "=path(walls, lead)", reach: 1.5}}
                      - {task: look_around, args: {seconds: 1.5}}
                      - {repeat: 2, do: {tree: search}}
                      - {emit: bark, args: {text: Gone.}}
                      - check: sees_intruder
              attack:
                needs: {armed: true, in_sight: true}
                gives: {intruder_down: true}
                target: nearest(intruder)
                cooldown: {failed: 0} # so that losing sight leads straight to a new plan
                do:
                  - succeed: {cooldown: 4, do: {tree: raise_alarm}} # tells the others where the chase is now
                  - while: sees(target) or target == none
                    do: {until_fail: thrust} # a task fails when its target is gone
                  - {emit: all_clear, radius: 35, args: {text: All clear}}

  # The thief, who sees all around, and fears only an armed guard.
  intruder:
    interval: 0.2
    senses:
      of: [guard]
      sight: {range: 24, blocked_by: walls}
      memory: 2
    decisions:
      rob:
        targets: {kinds: vault, nearest: 1}
        weight: 0.5
        do: [{task: walk, args: {way: "=path(walls, target, cost=watched)", speed: 4.5}}, pick_lock]

      # The target is a point: one that the guard will hear, and as far from the thief and the vault as may be.
      throw_bottle:
        targets: {points: {radius: 12, spacing: 4, around: nearest(guard), on: walls}}
        when: not running(pick_lock) and distance < 30
        weight: 2
        cooldown: 20
        commit: until_done
        considerations:
          - {name: far, input: "min(distance, distance(target, nearest(vault)))", range: [8, 40]}

      slip_out:
        priority: 1
        targets: gate
        when: has("loot") or exists(guard, within=12, where=other.has("spear"))
        commit: until_done
        considerations:
          - {name: safe, input: "path_distance(walls, target, cost=watched)", range: [600, 0], output: [0.1, 1]}
        do: {task: slip_out, args: {way: "=path(walls, target, cost=watched)"}}
