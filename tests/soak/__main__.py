"""Puts a host through games and saves of every kind: `python -m tests.soak --minutes 10`."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from tests.soak import gauges
from tests.soak.run import soak


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument(
        "--minutes", type=float, default=10, help="in much under 10, memory is still settling"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pause", type=float, default=0.4, help="mean seconds between acts")
    given = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="brainhost-soak-"))
    print(f"the host's log and recordings are in {folder}, which is kept if the soak fails", flush=True)
    outcome = soak(folder, 60 * given.minutes, given.seed, given.pause)
    for title, counts in (("the same bytes as alone", outcome.witnessed), ("beside", outcome.acts)):
        print(f"{title}:", ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items()))
    print(
        f"the host took {outcome.host_cpu_seconds:.0f} s of CPU; medians by fifth of the run, and the most:"
    )
    for number, name in enumerate(gauges.Reading._fields):
        rows = [*gauges.by_part(outcome.readings), max(outcome.readings, key=lambda each: each[number])]
        print(f"{name:12}", *(f"{row[number]:8.1f}" for row in rows))
    if risen := gauges.growth(outcome.readings):
        sys.exit("\n".join(risen))
    shutil.rmtree(folder)


main()
