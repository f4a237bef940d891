# A reactive tree of 21 nodes. Most agents are in its last branch, so four guards are watched for each.
kinds:
  guard: {health: [0, 100], ammo: [0, 30], danger: [0, 1], noise: [0, 1], hunger: [0, 100]}
brains:
  guard:
    do:
      reactive_selector:
        - [{check: health < 10}, flee, heal]
        - reactive_sequence:
            - {check: danger > 0.85}
            - selector: [[{check: ammo >= 1}, aim, shoot], reload]
        - [{check: noise > 0.9}, search]
        - {while: hunger > 90, do: eat}
        - [walk, look_around]
