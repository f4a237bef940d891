# Four companions follow the player from fight to fight, after the decision system of Dragon Age: Inquisition.
# Every ability earns points inside a band, so a designer can add one without retuning the others.
# Each chest changes who carries what, and the abilities go with the gear.
#
# Save this file while the demo runs, and the party changes at once. Things to try:
#   - delete the `limit` of the orcs' `maul`: a taunt brings the whole pack onto one hero
#   - set `fireball_cost` to 5
#   - set `leash` to 10: the party will not leave your side
#   - move `mend` to the band `basic`: healing loses to every special attack

kinds:
  leader: {position: vector}
  hero:
    position: vector
    health: {range: [0, 100], default: 100}
    mana: {range: [0, 100], default: 100}
    leader: {entity: leader}
  orc:
    position: vector
    health: {range: [0, 100], default: 100}
  chest: {position: vector, closed: bool}

relations:
  # How angry an orc is with a hero: threat(orc, hero). Damage and taunts raise it, and it fades.
  threat: [0, 100]

# Points start at the low end of their band, and never leave it. So any reaction beats any attack,
# while attack and support overlap, and the situation decides between them.
bands:
  basic: [10, 19]
  offensive: [20, 40]
  support: [25, 45]
  reaction: [50, 70]

inputs:
  leash: 22 # paces from the leader
  fireball_cost: 40
  mend_cost: 25
  # `since(charge)` counts from the task, whichever decision ran it: one cooldown for both uses.
  charge_ready: since(charge) >= 8
  # Fights that would only end in a tug of the tether are not begun.
  in_bounds: distance(leader, target) < leash
  orcs_on_me: count(orc, within=4)
  untaunted_orcs: count(orc, within=9, where=not other.has("taunted"))
  beaten: health < 25 and not has("chief") # of an orc

# One set for each piece of gear. The game gives or takes a tag, and the decisions come or go with it.
sets:
  sword:
    when: has("sword")
    decisions:
      strike:
        targets: {kinds: orc, within: 18}
        when: in_bounds
        limit: {per_target: 2} # attack slots: a third sword finds another orc
        commit: 1 # second, before a better target may distract it
        band: basic
        points:
          - {add: 4, when: distance < 4}
          - add: 3 * (1 - distance / 18)
          - add: 2 * (1 - target.health / 100)

  shield:
    when: has("shield")
    decisions:
      taunt:
        when: untaunted_orcs >= 2
        limit: {total: 1} # of those who want to, the one with the most points does
        cooldown: 8
        commit: until_done
        band: support
        points:
          - add: 3 * untaunted_orcs
          - add: health / 25
        do: [{emit: bark, args: {text: Over here!}}, taunt]
      block:
        when: since_event("hit") < 1 and health < 70
        cooldown: 5
        commit: until_done # even once the blow is over a second ago
        band: reaction
        points: 0

  bow:
    when: has("bow")
    decisions:
      shoot: &shoot
        targets: {kinds: orc, within: 20}
        when: in_bounds
        commit: 1
        band: basic
        points: 5 * (1 - target.health / 100) # finish off the weakest
      # The player also orders this one, at the chief. An order needs no points, and ignores the cooldown.
      snipe:
        targets: {kinds: orc, within: 20}
        when: in_bounds and orcs_on_me == 0
        cooldown: 6
        commit: until_done
        band: offensive
        points:
          - {add: 10, when: target.health < 30}
          - {add: -5, when: "threat(target, self) > 30"} # it is cross enough already
          - add: 5
        do: {task: shoot, args: {damage: 25, seconds: 1.5, reach: 20}}

  staff:
    when: has("staff")
    decisions:
      zap: {<<: *shoot, do: {task: shoot, args: {damage: 3}}}
      fireball:
        targets: {kinds: orc, within: 18}
        # Keeps enough back for one `mend`.
        when: in_bounds and mana >= fireball_cost + mend_cost
        cooldown: 3
        commit: until_done
        band: offensive
        points: 5 * count(orc, within=4, around=target)
        do: {task: fireball, args: {cost: =fireball_cost, damage: 18}}
      mend:
        targets: {kinds: hero, within: 20, self: true}
        when: target.health < 60 and mana >= mend_cost
        limit: {per_target: 1}
        commit: until_done
        band: support
        points: (60 - target.health) / 2
        do: {task: mend, args: {cost: =mend_cost, amount: 30}}

  # One ability with two uses, each scored in its own band. The game knows only the task `charge`.
  boots:
    when: has("boots")
    decisions:
      charge_in:
        targets: {kinds: orc, within: 16}
        when: charge_ready and has("sword") and in_bounds and distance > 7 and health > 50
        commit: until_done
        band: offensive
        points: 16 - distance
        do: {task: charge, args: {damage: 15}}
      charge_out:
        targets: {kinds: orc, within: 4}
        when: charge_ready and (health < 50 or not has("sword"))
        commit: until_done
        band: reaction
        points: 5 * orcs_on_me
        do:
          task: charge
          args: {to: =position + normalize(position - target.position) * 14}

brains:
  hero:
    interval: 0.2
    momentum: 1.05 # points are far from 0, so a small factor goes a long way
    use: [sword, shield, bow, staff, boots]
    decisions:
      # A score of 0 is valid, so this is what is left when there is nothing else to do.
      follow: {targets: {ref: leader}, points: 0}
      tether:
        priority: 1 # beats every band, and breaks any commitment
        targets: {ref: leader}
        when: distance > leash
        commit: until_done # all the way back, or it would jitter at the end of the leash
        points: 0

  orc:
    interval: 0.2
    decisions:
      maul:
        targets: {kinds: hero, within: 18}
        when: not beaten
        limit: {per_target: 3}
        commit: 1
        considerations:
          - {name: angry, input: "threat(self, target)", output: [0.3, 1]}
          - {name: close, input: distance, invert: true, output: [0.6, 1]}
      # For those who get no slot.
      circle:
        targets: {kinds: hero, within: 18, nearest: 1}
        when: not beaten
        weight: 0.1
      # Lures swords away from the leader, until the tether pulls them back.
      flee:
        priority: 1
        targets: {kinds: hero, within: 20, nearest: 1}
        when: beaten
        commit: 3
      lurk:
        targets: chest
        when: target.closed and not beaten
        weight: 0.05
      cower: {weight: 0.01}

  # Stands in for the player, who stops for a fight but does not wait for the last orc.
  leader:
    interval: 0.5
    decisions:
      watch: {when: "count(orc, within=(20 if running(watch) else 12), where=other.health >= 25) >= 2"}
      loot: {targets: chest, when: target.closed, weight: 0.5}
