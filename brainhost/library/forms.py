"""The keys of the maps from which brains are built."""

from brainhost.library.reading import Form

UTILITY_KEYS = ("decisions", "use", "momentum", "combine", "noise", "pick")
MACHINE_KEYS = ("states", "initial", "transitions")
PLANNER_KEYS = ("goals", "facts", "actions", "budget")
CHOOSER_KEYS = (*UTILITY_KEYS, *MACHINE_KEYS, *PLANNER_KEYS)

BRAIN = Form("a brain", (*CHOOSER_KEYS, "do", "kinds", "interval", "vars", "react"), not_yet=("senses",))
SET = Form("a set", ("decisions", "when"))
DECISION = Form(
    "a decision",
    (
        *("considerations", "targets", "when", "combine", "points", "band"),
        *("weight", "min_score", "priority", "momentum"),
        *("cooldown", "commit", "uninterruptible", "limit", "do"),
    ),
    misplaced={
        **dict.fromkeys(("within", "nearest"), "inside 'targets', as in targets: {kinds: wolf, within: 10}"),
        **dict.fromkeys(("input", "range", "curve", "invert", "output"), "in an item of 'considerations'"),
        **dict.fromkeys(("per_target", "total", "group"), "inside 'limit', as in limit: {per_target: 1}"),
        **dict.fromkeys(("noise", "pick", "use"), "beside 'decisions'"),
        **dict.fromkeys(("decisions", "states", "goals"), "inside the decision's 'do'"),
        "interval": "beside 'decisions', in the brain",
    },
)
TARGETS = Form("'targets'", ("kinds", "within", "nearest", "self", "ref"), not_yet=("points",))
COOLDOWN = Form("a cooldown", ("done", "stopped", "failed"))
LIMIT = Form("a limit", ("per_target", "total", "group"))
PICK = Form("'pick'", ("top",))

STATE = Form(
    "a state",
    ("do", "enter", "exit", *CHOOSER_KEYS),
    misplaced=dict.fromkeys(("to", "on", "when", "after"), "in an item of 'transitions'"),
)
TRANSITION = Form("a transition", ("to", "on", "when", "after"))
GOAL = Form("a goal", ("want", "priority", "when"))
ACTION = Form("an action", ("gives", "needs", "cost", "when", "target", "cooldown", "do"))

RANDOM_ITEM = Form("an item of 'random'", ("do", "weight"))
# Each node by the key that names it, with the keys that may stand beside that one.
NODES = {
    name: Form(f"a '{name}' node", (name, *others))
    for name, others in {
        "task": ("args",),
        "emit": ("args", "to", "radius"),
        **dict.fromkeys(("check", "wait", "set", "random"), ()),
        **dict.fromkeys(("sequence", "selector", "reactive_sequence", "reactive_selector"), ()),
        "parallel": ("needs",),
        **dict.fromkeys(("invert", "succeed", "until_fail", "uninterruptible"), ()),
        **dict.fromkeys(("repeat", "retry", "cooldown", "timeout", "while", "target", "lock"), ("do",)),
        "tree": ("with",),
    }.items()
}
CHOOSER = Form("a chooser", CHOOSER_KEYS)
