"""The skirmish, on a real host over the socket."""

from collections import Counter


def test_every_decision_gets_chosen_and_on_the_right_side(play):
    _, engine = play("skirmish")
    team = engine.stage["team"]
    sides, starts, stops = set(), Counter(), Counter()
    fallen, fought_again = set(), set()
    for _ in range(700):
        changes = engine.tick()
        fallen.update(soldier for soldier in engine.scenario.soldiers if not engine.stage.present[soldier])
        fought_again.update(run.agent for run in changes.started if run.agent in fallen)
        assert changes.notices == []
        starts.update(changes.started)
        stops.update(changes.stopped)
        for run in changes.started:
            assert engine.stage.present[run.agent]
            sides.add((run.name, run.target and ("own" if team[run.target] == team[run.agent] else "enemy")))
    assert sides == {
        ("attack", "enemy"),
        ("flank", "enemy"),
        ("advance", "enemy"),
        ("retreat", "own"),
        ("heal", "own"),
        ("answer_call", "own"),
        ("call_for_help", 0),
    }
    # Ids came back, and still each run stopped just once.
    assert len(fought_again) >= 2
    stops.update(engine.client.close().stopped)
    assert stops == starts


def test_the_same_seed_tells_the_same_story(play):
    def story():
        _, engine = play("skirmish", forked=False)  # so that the hosts' hash seeds differ
        return [(run.agent, run.name, run.target) for _ in range(130) for run in engine.tick().started]

    first = story()
    assert len(first) > 40
    assert first == story()


def test_the_edit_that_the_file_suggests_leaves_flanking_to_red(play):
    _, engine = play("skirmish", ("weight: 1.1\n", 'weight: 1.1 if team == "red" else 0\n'))
    flankers = [run.agent for _ in range(200) for run in engine.tick().started if run.name == "flank"]
    assert set(engine.stage["team"][flankers]) == {0}
