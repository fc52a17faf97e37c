"""What ten times the work costs, for each job in scaling.pl and for many files. Ten is right.

python benchmarks/scaling.py [N]
"""

import gc
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import fraclog

PROGRAM = Path(__file__).with_suffix(".pl")


FILES = {
    "plain files": "p{n}({n}).\nq{n}(X) :- p{n}(X).\n",
    "modules": ":- module(m{n}, [p{n}/1]).\np{n}(X) :- own(X).\nown({n}).\n",
    "one shared predicate": ":- multifile p/1.\np({n}).\np(of({n})).\n",
}


def timed(action: Callable[[], object]) -> float:
    """The CPU time of `action`."""
    gc.collect()  # or this job might pay for freeing the last
    start = time.process_time()
    action()
    return time.process_time() - start


def seconds(name: str, size: int) -> float:
    """The CPU time of one job in a new knowledge base."""
    kb = fraclog.load(PROGRAM)
    return timed(lambda: kb.holds("job(Name, N)", Name=name, N=size) or sys.exit(f"{name} failed"))


def loading_seconds(text: str, count: int) -> dict[str, float]:
    """The CPU time of each way to load `count` files like `text`."""
    with tempfile.TemporaryDirectory() as folder:
        paths, main = [Path(folder, f"m{n}.pl") for n in range(count)], Path(folder, "main.pl")
        for n, path in enumerate(paths):
            path.write_text(text.format(n=n))
        main.write_text("".join(f":- ensure_loaded({path.stem}).\n" for path in paths))
        kb, other, third = (fraclog.KnowledgeBase() for _ in range(3))
        times = {"one file loads them": timed(lambda: kb.consult(main)), "make": timed(kb.make)}
        paths[3].write_text(text.format(n=3) + "edited.\n")
        times["make, one edited"] = timed(kb.make)
        times["kb.consult of each"] = timed(lambda: list(map(other.consult, paths)))
        goal, names = "forall(member(F, Fs), consult(F))", list(map(str, paths))
        times["consult/1 of each"] = timed(lambda: third.holds(goal, Fs=names))
    return times


def table_seconds(facts: int, count: int) -> float:
    """The CPU time to load one table of so many `facts` from `count` files."""
    with tempfile.TemporaryDirectory() as folder:
        paths, size = [Path(folder, f"part{n}.pl") for n in range(count)], facts // count
        for n, path in enumerate(paths):
            rows = (f"p(a{n * size + row}, b{row % 1000}).\n" for row in range(size))
            path.write_text(":- multifile p/2.\n" + "".join(rows))
        return timed(lambda: fraclog.load(*paths))


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 3000
    print(f"| Job | {size:,}, s | {10 * size:,}, s | Ratio |\n|---|--:|--:|--:|")
    for name in fraclog.load(PROGRAM).columns("clause(job(Name, _), _)")["Name"]:
        seconds(name, 100)  # imports and the library's parsing are no part of the job
        small, large = seconds(name, size), seconds(name, 10 * size)
        print(f"| {name} | {small:.3f} | {large:.2f} | {large / small:.1f} |", flush=True)
    print(f"\n| Files | Job | {size // 10:,}, s | {size:,}, s | Ratio |\n|---|---|--:|--:|--:|")
    for kind, text in FILES.items():
        _, few, many = (loading_seconds(text, count) for count in (10, size // 10, size))
        for name, small in few.items():
            print(
                f"| {kind} | {name} | {small:.3f} | {many[name]:.2f} | {many[name] / small:.1f} |"
            )
    print("\n| Files | A million facts in all, s |\n|--:|--:|")
    for count in 1, 10, 100, 1000:
        print(f"| {count:,} | {table_seconds(10**6, count):.1f} |", flush=True)


if __name__ == "__main__":
    main()
