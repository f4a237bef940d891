"""Time the Godot addon on the main thread, beside the same brain written by hand in GDScript.

    python benchmarks/godot/run.py [--brain benchmarks/market.yaml] [--shoppers 1000] [--ticks 200]

Exits 1 if the choices differ, or if the addon takes more than its share of the hand-written time.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from brainhost.cli.host_process import HostProcess  # noqa: E402
from tests.godot.engine import NoGodotError, environment, find_godot, make_project  # noqa: E402

LEAST_RATIOS = {"nodes": 20, "crowd": 100}
# The host scores in 32 bits and GDScript in 64, so a near tie may fall either way.
LEAST_AGREEMENT = 0.995


def cpu_seconds_of_others(host):
    machine, own, hosts = psutil.cpu_times(), os.times(), psutil.Process(host.pid).cpu_times()
    return machine.user + machine.system - sum(own[:4]) - hosts.user - hosts.system


def measure(godot, project, host, mode, options):
    began, others = time.monotonic(), cpu_seconds_of_others(host)
    arguments = json.dumps({"mode": mode, "shoppers": options.shoppers, "ticks": options.ticks})
    result = subprocess.run(
        [godot, "--headless", "--path", project, "--", arguments],
        env=environment(project, BRAINHOST_ENDPOINT=host.endpoint),
        capture_output=True,
        text=True,
    )
    if result.returncode or result.stderr:
        sys.exit(f"the {mode} benchmark failed:\n{result.stderr}")
    # With no core to spare, the host takes turns with the game, and its time counts as the addon's.
    load = (cpu_seconds_of_others(host) - others) / (time.monotonic() - began)
    return {**json.loads(result.stdout.splitlines()[-1]), "other_load": max(load, 0)}


def report(mode, result):
    """Print one mode's figures, and return whether they are good enough."""
    addon, by_hand, tuned = (statistics.median(result[key]) / 1000 for key in ("addon", "by_hand", "tuned"))
    p95 = statistics.quantiles(result["addon"], n=20)[-1] / 1000
    print(
        f"{mode}: addon {addon:.3f} ms a tick (p95 {p95:.3f}), "
        f"by hand {by_hand:.1f} ms: 1/{by_hand / addon:.0f} (at most 1/{LEAST_RATIOS[mode]}); "
        f"hand-tuned {tuned:.1f} ms: 1/{tuned / addon:.0f}; "
        f"{result['started']:.0f} runs start a tick, {result['agreement']:.2%} same choices, "
        f"other programs used {result['other_load']:.1f} of {os.cpu_count()} cores"
    )
    return by_hand / addon >= LEAST_RATIOS[mode] and result["agreement"] >= LEAST_AGREEMENT


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--brain", type=Path, default=ROOT / "benchmarks/market.yaml")
    parser.add_argument("--shoppers", type=int, default=1000)
    parser.add_argument("--ticks", type=int, default=200)
    options = parser.parse_args()
    if not options.brain.exists():
        parser.error(f"{options.brain} does not exist")
    if options.shoppers < 1 or options.ticks < 2:
        parser.error("it takes at least 1 shopper and 2 ticks")
    try:
        godot = find_godot()
    except NoGodotError as error:
        return f"No Godot 4.3 or later, and {error}. Set GODOT to its path."
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        print(make_project(godot, Path(__file__).parent / "project", project).splitlines()[0].split(" - ")[0])
        print(f"{options.shoppers} shoppers, 200 stalls, medians of {options.ticks} ticks")
        with HostProcess(options.brain) as host:
            held = [report(mode, measure(godot, project, host, mode, options)) for mode in LEAST_RATIOS]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
