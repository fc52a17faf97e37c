"""CPU time to load Prolog files, as a multiple of SWI-Prolog's in the same run.

    python benchmarks/loading.py FILE.pl ... [--rounds 7]

Each system loads the file and answers one goal, in a new process that times itself. The goal asks
the file's largest predicate for the first argument of its first clause. A time is the least of the
rounds, less the same for a file of one fact, which stands for what any first load costs.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET = 3

CHOOSE_GOAL = """
    current_prolog_flag(argv, [Path]), load_files(Path, []),
    aggregate_all(
        max(Count, Head),
        (source_file(Head, Path), predicate_property(Head, number_of_clauses(Count))),
        max(_, Largest)),
    once(clause(Largest, _)), functor(Largest, Name, Arity), functor(Goal, Name, Arity),
    ignore((arg(1, Largest, First), atomic(First), arg(1, Goal, First))),
    write_canonical(Goal)
"""

IN_SWIPL = """
    current_prolog_flag(argv, [Path, Text]), statistics(process_cputime, Start),
    load_files(Path, []), term_string(Goal, Text), once(Goal),
    statistics(process_cputime, End), Seconds is End - Start, write(Seconds)
"""

IN_FRACLOG = """
import sys, time
from fraclog import load
start = time.process_time()
assert load(sys.argv[1]).holds(sys.argv[2])
print(time.process_time() - start)
"""


def swipl(goal: str) -> list[str]:
    """The command that runs `goal`, to which its arguments may be added."""
    return ["swipl", "-q", "-f", "none", "-g", goal, "-t", "halt", "--"]


def printed(*command: str | Path) -> str:
    """The last line that a command prints."""
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return output.splitlines()[-1]


def least_seconds(paths: list[Path], rounds: int) -> dict[Path, list[float]]:
    """For each file, our time and SWI-Prolog's."""
    systems = [sys.executable, "-c", IN_FRACLOG], swipl(IN_SWIPL)
    goals = {path: printed(*swipl(CHOOSE_GOAL), path) for path in paths}
    least = {path: [float("inf")] * len(systems) for path in paths}
    for _ in range(rounds):
        for path, goal in goals.items():
            seconds = [float(printed(*system, path, goal)) for system in systems]
            least[path] = list(map(min, least[path], seconds))
    return least


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        one_fact = Path(folder, "one.pl").resolve()
        one_fact.write_text("likes(ann, bob).\n")
        least = least_seconds([one_fact, *(p.resolve() for p in options.files)], options.rounds)
    our_start, their_start = least.pop(one_fact)
    print("| File | fraclog | SWI-Prolog | ratio |\n|---|--:|--:|--:|")
    for path, (ours, theirs) in least.items():
        ours, theirs = ours - our_start, theirs - their_start
        ratio = f"{ours / theirs:.1f}" if ours <= TARGET * theirs else f"**{ours / theirs:.1f}**"
        print(f"| `{path.name}` | {ours * 1e3:,.1f} ms | {theirs * 1e3:,.1f} ms | {ratio} |")
    print(f"\nOne fact: {our_start * 1e3:.1f} ms, and {their_start * 1e3:.1f} ms in SWI-Prolog.")


if __name__ == "__main__":
    main()
