"""CPU time of Prolog programs, as a multiple of SWI-Prolog's in the same run.

    python benchmarks/rules.py [PROGRAM.pl ...] [--seconds 0.2]

A program defines answer/1, and the two systems must agree on its first solution. It is repeated as
often as SWI-Prolog needs to spend the given time. Our time includes compiling, and neither
system's includes loading.
"""

import argparse
import subprocess
import time
from pathlib import Path
from statistics import geometric_mean

import fraclog

REPEATED = "(between(1, Times, _), once(answer(_)), fail ; true)"
ANSWER = "once(answer(_Answer)), format(atom(Text), '~k', [_Answer])"

# Doubles the repetitions until they take long enough, and prints the last round.
CALIBRATED = f"""
    between(0, 40, Power), Times is 1 << Power,
    Start is cputime, {REPEATED}, Seconds is cputime - Start, Seconds >= Least, !,
    {ANSWER}, format('~w ~w ~w', [Times, Seconds, Text])
"""


def in_swipl(program: Path, least: float) -> tuple[int, float, str]:
    """How many repetitions take at least `least` seconds, what they took, and the answer."""
    goal = f"Least = {least}, {CALIBRATED}"
    command = ["swipl", "-q", "-f", "none", "-g", goal, "-t", "halt", str(program)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    times, seconds, answer = printed.split(" ", 2)
    return int(times), float(seconds), answer


def in_fraclog(program: Path, times: int) -> tuple[float, str]:
    """The seconds that the repetitions take, and the answer."""
    kb = fraclog.load(program)
    start = time.process_time()
    kb.holds(REPEATED, Times=times)
    return time.process_time() - start, kb.once(ANSWER)["Text"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("programs", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=0.2)
    options = parser.parse_args()
    print("| Program | Repetitions | SWI-Prolog, s | fraclog, s | Ratio |\n|---|--:|--:|--:|--:|")
    ratios = []
    for program in options.programs or sorted(Path(__file__).with_suffix("").glob("*.pl")):
        times, theirs, expected = in_swipl(program, options.seconds)
        ours, answer = in_fraclog(program, times)
        if answer != expected:
            raise SystemExit(f"{program}: SWI-Prolog answers {expected}, and fraclog {answer}")
        ratios.append(ours / theirs)
        row = f"{program.stem} | {times:,} | {theirs:.2f} | {ours:.2f} | {ratios[-1]:.1f}"
        print(f"| {row} |", flush=True)
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}, worst {max(ratios):.1f}")


if __name__ == "__main__":
    main()
