# Play these with: brainhost test . --plugin learned.py

name: a knight passes over a strong bandit for a weak one
steps:
  - set:
      knight: {1: {position: [0, 0], strength: 5}}
      bandit: {7: {position: [12, 0], strength: 8}, 8: {position: [20, 0], strength: 2}}
    running: {1: [attack@8]}

---
name: a knight flees a duel that wounds have made hopeless
steps:
  - set:
      knight: {1: {position: [0, 0], strength: 6}}
      bandit: {7: {position: [3, 4], strength: 4}}
    running: {1: [attack@7]}

  - time: 1
    set: {knight: {1: {health: 15}}}
    running: {1: [flee@7]}

---
name: a tick does not wait for the slow model
steps:
  # A plugin runs once for all cases, so this knight has an id that the cache has not seen.
  - set: {knight: {2: {position: [0, 0], victories: 20}}}
    running: {2: [rest]}
