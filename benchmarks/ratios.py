"""Time netinfer and its peers side by side, and print the ratios.

    python -m benchmarks.ratios [TEXT] [--module NAME] [--cores N]

The races that miss their targets are listed last.
"""

import argparse
import os
from importlib import import_module
from pathlib import Path

from benchmarks.suite.timing import Race


def all_races(module: str = "") -> list[Race]:
    modules = sorted((Path(__file__).parent / "suite").glob(f"{module}*_races.py"))
    return [
        race for path in modules for race in import_module(f"benchmarks.suite.{path.stem}").RACES
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("text", nargs="?", default="", help="run the races that mention this")
    parser.add_argument("--module", default="", help="run those of the modules that start so")
    parser.add_argument("--cores", type=int, help="give both sides so many cores (Linux only)")
    arguments = parser.parse_args()
    if arguments.cores:  # Before any library has counted them.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])
    print("| work | peer | netinfer, s | peer, s | times faster |")
    print("|---|---|--:|--:|--:|")
    missed = []
    for race in all_races(arguments.module):
        if arguments.text in race.work:
            ours, theirs = race.run()
            figures = " | ".join(map(_rounded, (ours, theirs, theirs / ours)))
            print(f"| {race.work} | {race.peer} | {figures} |", flush=True)
            if theirs / ours < race.target:
                missed.append(f"Under its target of {_rounded(race.target)}: {race.work}")
    print("", *missed, sep="\n")


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


if __name__ == "__main__":
    main()
