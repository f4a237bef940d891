"""Splits each decision into the stages that the kernel runs: cheap refusals first, costly scoring last."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from brainhost.compiler.assembler import NEED, Assembler, Search
from brainhost.compiler.scoring import bound_of, consideration_score, points_added, score_of
from brainhost.expressions import terms
from brainhost.expressions.aggregates import ORIGIN, Scan
from brainhost.expressions.terms import AGENT, TARGET, Term, Uses, term
from brainhost.kernel import program as kernel
from brainhost.kernel.program import Program, Stage
from brainhost.library.definitions import Brain, Decision, Library, Targets

_LEFT_OUT = Stage()


@dataclass(frozen=True)
class Probe:
    """The stages from which one decision is explained."""

    decision: Decision
    compiled: kernel.Decision
    reach: Stage  # gives: whether it is a target at all, its slot, its distance
    details: Stage  # gives: the score, the weight, each condition, then each part's input and score


@dataclass(frozen=True)
class BrainPlan:
    brain: Brain
    chooser: int
    probes: tuple[Probe, ...]
    is_paused: Stage


@dataclass(frozen=True)
class Plan:
    brains: tuple[BrainPlan, ...]
    assembler: Assembler
    # By decision and its agents' kinds: all that the program holds, earlier versions included.
    compiled: dict[tuple[Decision, tuple[str, ...]], Probe]

    @property
    def program(self) -> Program:
        return self.assembler.program


_plans: WeakKeyDictionary[Library, Plan] = WeakKeyDictionary()


def plan_of(library: Library, earlier: Library | None = None) -> Plan:
    """Games that share a library share its plan. Decisions that `earlier` had too are not compiled again."""
    if library not in _plans:
        _plans[library] = _make_plan(library, _plans.get(earlier) if earlier else None)
    return _plans[library]


def _make_plan(library: Library, earlier: Plan | None) -> Plan:
    count = sum(len(brain.decisions) for brain in library.brains)
    if earlier and len(earlier.compiled) <= 2 * count:
        assembler, compiled = earlier.assembler.copy(), dict(earlier.compiled)
    else:
        assembler, compiled = Assembler(), {}
    is_paused = assembler.agent_stage([term("bool", AGENT, detail="paused")])
    brains = []
    for number, brain in enumerate(library.brains):
        probes = []
        for decision in brain.decisions:
            key = decision, brain.kinds
            probes.append(compiled.get(key) or compiled.setdefault(key, _probe(decision, brain, assembler)))
        chooser = kernel.Chooser(tuple(probe.compiled for probe in probes), brain.interval)
        assembler.program.choosers.append(chooser)
        brains.append(BrainPlan(brain, number, tuple(probes), is_paused))
    return Plan(tuple(brains), assembler, compiled)


def _gap(targets: Targets) -> Term:
    return terms.distance(
        terms.vector_field(AGENT, "position"), terms.vector_field(targets.entity, "position")
    )


def _is_target(targets: Targets | None) -> Term:
    if targets is None:
        return terms.TRUE
    entity = targets.entity
    return terms.all_of(
        [
            terms.not_(terms.same(entity, terms.NONE))
            if targets.is_ref
            else terms.is_kind(entity, targets.kinds),
            terms.TRUE if targets.includes_self else terms.not_(terms.same(entity, AGENT)),
            term("less_equal", _gap(targets), targets.within) if targets.within else terms.TRUE,
        ]
    )


def _probe(decision: Decision, brain: Brain, assembler: Assembler) -> Probe:
    targets = decision.targets
    gap = _gap(targets) if targets and targets.nearest else terms.ZERO
    reach = [_is_target(targets), targets.entity if targets else terms.NONE, gap]
    details = [score_of(decision), decision.weight, *(condition.term for condition in decision.when)]
    for consideration in decision.considerations:
        details += [consideration.input, consideration_score(consideration)]
    for item in decision.points or ():
        details += [item.value, points_added(item)]
    compiled = _compile(decision, brain, assembler)
    return Probe(decision, compiled, assembler.agent_stage(reach), assembler.agent_stage(details))


def _may_win(decision: Decision, is_known: Callable[[Term], bool]) -> Term:
    bound = bound_of(decision, is_known)
    return term("less_equal", NEED, bound) if bound else terms.TRUE


def _gates(decision: Decision, conditions: list[Term], *, scans_targets: bool) -> list[Term]:
    """What is asked of the agent: first without `count` and its kin, then with them."""
    own = [condition for condition in conditions if not condition.uses & Uses.TARGET]
    cheap, costly = [c for c in own if not c.scans], [c for c in own if c.scans]
    if scans_targets or costly or score_of(decision).scans:
        cheap.append(_may_win(decision, lambda part: not part.uses & Uses.TARGET and not part.scans))
    if scans_targets and (may_win := _may_win(decision, lambda part: not part.uses & Uses.TARGET)).scans:
        costly.append(may_win)
    return [terms.all_of(cheap), terms.all_of(costly)]


def _search(decision: Decision, targets: Targets, brain: Brain, conditions: list[Term]) -> Search:
    located = bool(targets.within or targets.nearest)
    may_meet_self = not targets.includes_self and set(brain.kinds) & set(targets.kinds)
    scan = Scan(
        "count",
        targets.kinds,
        located,
        centre=terms.vector_field(AGENT, "position") if located else ORIGIN,
        radius=targets.within or terms.INFINITY,
        exclude=AGENT if may_meet_self else terms.NONE,
        where=terms.all_of(condition for condition in conditions if condition.uses & Uses.TARGET),
    )
    keep, per_pair = Search.split(scan, TARGET)
    score = score_of(decision)
    if targets.nearest:
        return Search(scan, TARGET, keep, (per_pair,), (score,), targets.nearest)

    def is_known(part: Term) -> bool:
        return part.uses != Uses.AGENT | Uses.TARGET

    parts = terms.conjuncts([per_pair])
    cheap = [part for part in parts if not part.scans]
    scores = list(map(consideration_score, decision.considerations))
    # A bound for each pair pays when it tells targets apart, and spares some work on the pair.
    if any(each.uses == Uses.TARGET for each in scores) and not all(map(is_known, scores)):
        cheap.append(_may_win(decision, is_known))
    score = terms.select(terms.all_of(part for part in parts if part.scans), score, terms.NAN)
    return Search(scan, TARGET, keep, (terms.all_of(cheap),), (score,))


def _compile(decision: Decision, brain: Brain, assembler: Assembler) -> kernel.Decision:
    targets, score = decision.targets, score_of(decision)
    conditions = terms.conjuncts(condition.term for condition in decision.when)
    scan, running = -1, _LEFT_OUT
    if targets is None or targets.is_ref:
        gates = _gates(decision, terms.conjuncts([_is_target(targets), *conditions]), scans_targets=False)
        main = assembler.agent_stage([score, targets.entity if targets else terms.NONE])
    else:
        gates = _gates(decision, conditions, scans_targets=True)
        main, scan = assembler.target_scan(_search(decision, targets, brain, conditions))
        # Under `nearest`, whether a pair is valid depends on the other targets.
        if not targets.nearest:
            is_valid = terms.all_of([_is_target(targets), *conditions])
            running = assembler.agent_stage([terms.select(is_valid, score, terms.NAN), TARGET])
    cheap, costly = (_LEFT_OUT if gate is terms.TRUE else assembler.agent_stage([gate]) for gate in gates)
    rules = decision.priority, decision.momentum, decision.min_score, decision.band
    return kernel.Decision(decision.name, *rules, scan, (cheap, costly), main, running)
