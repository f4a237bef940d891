"""The versions of the soak's two brain files.

Each declares a kind with its number, so a reply's schema tells which texts the host is running. Each is one
flow map, so that any part of it is an error.
"""

import re

TEXTS = {
    "folk": """\
{kinds: {folk_VERSION: {}, npc: {hunger: [0, 100], position: vector}},
 brains: {npc: {decisions: {
   beg: {targets: {kinds: npc, within: 6}, considerations: [{input: target.hunger, range: [100, 0]}],
         do: {sequence: [{task: walk}, {wait: 2}, {task: plead}]}},
   huddle: {considerations: [{input: "count(npc, within=5)", range: [0, 12]}],
            do: {parallel: [{task: shiver}, {wait: 3}]}},
   chore_VERSION: {weight: WEIGHT}}}}}
""",
    "wolves": """\
{kinds: {wolves_VERSION: {}, wolf: {hunger: [0, 100], position: vector}},
 brains: {wolf: {decisions: {
   hunt: {targets: {kinds: npc, within: 8}, considerations: [{input: hunger}], cooldown: 2},
   prowl: {weight: WEIGHT}}}}}
""",
}


def text_of(name, version):
    return TEXTS[name].replace("VERSION", str(version)).replace("WEIGHT", f"0.{20 + version * 37 % 60}")


def versions_in(schema):
    """`{file: version}`. A file that was missing or empty has none."""
    markers = (re.fullmatch(r"(\w+)_(\d+)", kind) for kind in schema["kinds"])
    return {found[1]: int(found[2]) for found in markers if found}
