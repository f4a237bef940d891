brains:
  reader:
    do:
      task: read
      args:
        literal: [3, text, true]
        numbers: =vector(min(1, 2) + max(1, 2) + abs(-1), sqrt(9) + floor(1.5) + 7 % 4, clamp(9, 0, 2) ** 2 + lerp(0, 8, 0.25))
        vectors: =length(vector(3, 4)) + dot(normalize(vector(0, 5)), vector(2, 3))
        fields: =1 if brave and stance == "crouch" and gait != "walk" and not has("wet") else 0
        searches: =vector(count(wolf, within=6), sum(wolf, of=other.power), exists(wolf, where=other.power > 9))
        entities: =vector(nearest(wolf).power, highest(wolf, of=other.power).power, lowest(wolf, of=other.power).power)
        space: =vector(distance(nearest(wolf)), angle(nearest(wolf)), aggro(nearest(wolf), self))
        heard: =vector(event("call"), since_event("call"), event_value("call"))
        caller: =event_source("call")
        called_from: =event_position("call")
        clocks: =vector(time, dt, 0 <= random() < 1)
        history: =vector(since(read) > 1e30, since_done(read) > 1e30)
  worker:
    vars: {loads: number}
    react:
      hit: {lock: [hands], do: flinch}
    do:
      sequence:
        - {set: {loads: loads + 1}}
        - selector: [{check: loads > 5}, {invert: {check: "true"}}, {succeed: fetch}]
        - {wait: 1}
        - {repeat: 2, do: lift}
        - {retry: 2, do: knock}
        - {until_fail: dig}
        - {parallel: [carry, hum], needs: any}
        - random: [{weight: 0, do: never}, {weight: 1, do: rest}]
        - {target: nearest(inn), do: visit}
        - {succeed: {timeout: 2, do: {cooldown: 9, do: nap}}}
        - {succeed: {while: ready, do: {uninterruptible: swing}}}
        - {succeed: {reactive_sequence: [{check: not ready}, stand]}}
        - reactive_selector: [{check: not ready}, sit]
        - {tree: cast, with: {spell: frost, power: 3}}
        - {emit: call, radius: 5}
        - {emit: hit, to: self, args: {by: self}}
        - finish
  sentry:
    initial: calm
    transitions: [{when: health < 10, to: fled}]
    states:
      fled: {decisions: {hide: {when: running(fled), weight: 1 + elapsed + claims}}}
      calm: {do: patrol, transitions: [{on: alarm, to: fight}]}
      fight:
        enter: {emit: draw}
        exit: {emit: holster}
        transitions: [{after: 30, to: calm}]
        states: {engage: {do: shoot}}
  soldier:
    budget: 500
    facts: {armed: has("gun"), won: null}
    goals:
      win: {want: {won: true}, priority: 2, when: exists(wolf)}
    actions:
      punch: {cost: 9, gives: {won: true}}
      get_gun: {cost: 2, gives: {armed: true}, cooldown: {failed: 3}}
      attack: {needs: {armed: true}, gives: {won: true}, when: exists(wolf), target: nearest(wolf), do: [aim, fire]}
