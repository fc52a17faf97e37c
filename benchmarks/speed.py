"""fraclog beside janus-swi, on the same inputs in one run.

    python benchmarks/speed.py [--facts 100000 1000000] [--rounds 3] [--seed 0]

It needs `pip install janus-swi`, with SWI-Prolog 9.1.12 or later on PATH. Each job runs
in a process of its own; a time is the least CPU time of the rounds; the answers must agree.
"""

import argparse
import compileall
import hashlib
import random
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

LOOKUPS = 10_000
CLOSURE = ":- table above/2.\nabove(X,Y) :- up(X,Y).\nabove(X,Z) :- above(X,Y), up(Y,Z).\n"

TARGETS = {
    "load the text and answer one goal": 0.5,
    "10,000 look-ups through `columns`": 0.5,
    "two-hop join": 0.5,
    "tabled transitive closure": 0.5,
    "scan": 1,
    "one look-up through `query`, first argument": 2,
    "one look-up through `query`, second argument": 2,
    "open a saved model and answer one goal": 1,
    "peak memory": 2,
    "load a tenth as many nested facts": 3,
    "load a tenth as many rules": 3,
}
LOAD, BATCH, JOIN, TABLED, SCAN, FIRST, SECOND, OPEN, MEMORY, NESTED, RULES = TARGETS


class Fraclog:
    suffix = ".npz"

    def __init__(self):
        import fraclog

        self.fraclog = fraclog

    def load(self, path):
        self.kb = self.fraclog.load(path)
        self.query = self.kb.query

    def compile(self, path):
        self.fraclog.load(path).save(path.with_suffix(self.suffix))

    def each(self, goal, name, keys):
        return [list(self.query(goal, **{name: key})) for key in keys]

    def all(self, goal, keys=None):
        return self.kb.columns(goal, **({"X": keys} if keys else {}))

    def pairs(self, found):
        return zip(found["X"], found["Y"], strict=True)


class Janus:
    suffix = ".qlf"

    def __init__(self):
        import janus_swi

        self.janus = janus_swi
        for flag in ("stack_limit", "table_space"):
            janus_swi.query_once(f"set_prolog_flag({flag}, 16_000_000_000)")

    def load(self, path):
        self.janus.query_once("load_files(File, [])", {"File": str(path)})

    def compile(self, path):
        self.janus.query_once("qcompile(File)", {"File": str(path)})

    def each(self, goal, name, keys):
        return [list(self.janus.query(goal, {name: key})) for key in keys]

    def all(self, goal, keys=None):
        goal = goal.replace("X", "_X").replace("Y", "_Y")
        goal = f"member(_X, Keys), {goal}" if keys else goal
        return self.janus.query_once(f"findall(_X-_Y, ({goal}), L)", {"Keys": keys or []})["L"]

    def pairs(self, found):
        return found


def write_inputs(folder, facts, rng):
    """A random graph with 3.3 edges a node, and a forest whose nodes have about 9 ancestors."""
    nodes = facts * 3 // 10
    edges = (f"edge(n{rng.randrange(nodes)},n{rng.randrange(nodes)}).\n" for _ in range(facts))
    (folder / "graph.pl").write_text("".join(edges))
    ups = (f"up(n{n},n{n - 1 - rng.randrange(n % 10_000)}).\n" for n in range(facts) if n % 10_000)
    (folder / "forest.pl").write_text(CLOSURE + "".join(ups))
    few = range(facts // 10)
    cars = (f"car(id({n}), [long, load({rng.randrange(99)}, box), wheels(2)]).\n" for n in few)
    (folder / "nested.pl").write_text("".join(cars))
    rules = (f"over({n}, X) :- between(1, 99, X), X > {rng.randrange(99)}.\n" for n in few)
    (folder / "rules.pl").write_text("".join(rules))
    return [f"n{rng.randrange(nodes)}" for _ in range(LOOKUPS)]


def timed(action):
    start = time.process_time()
    result = action()
    return time.process_time() - start, result


def digest(rows):
    return hashlib.sha256(repr(list(rows)).encode()).hexdigest()


def singly(system, name, other, keys):
    seconds, found = timed(lambda: system.each("edge(X, Y)", name, keys))
    return seconds / len(keys), digest([answer[other] for answer in answers] for answers in found)


def opened(system, path, keys):
    loading, _ = timed(lambda: system.load(path))
    asking, answers = singly(system, "X", "Y", keys[:1])
    return loading + asking, answers


def in_bulk(system, goal, keys=None, arrange=list):
    seconds, found = timed(lambda: system.all(goal, keys))
    return seconds, digest(arrange(system.pairs(found)))


def graph_job(kind, folder, keys):
    system = kind()
    rows = {LOAD: opened(system, folder / "graph.pl", keys)}
    system.each("edge(X, Y)", "X", keys[:100])  # both systems make their indexes on first use
    system.each("edge(X, Y)", "Y", keys[:100])
    rows[MEMORY] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, None
    rows[FIRST], rows[SECOND] = singly(system, "X", "Y", keys), singly(system, "Y", "X", keys)
    rows[BATCH] = in_bulk(system, "edge(X, Y)", keys)
    rows[SCAN] = in_bulk(system, "edge(X, Y)")
    rows[JOIN] = in_bulk(system, "edge(X, _M), edge(_M, Y)")
    return rows


def closure_job(kind, folder, _):
    system = kind()
    system.load(folder / "forest.pl")
    return {TABLED: in_bulk(system, "above(X, Y)", arrange=sorted)}


def clauses_job(kind, folder, _):
    system, rows = kind(), {}
    for row, name, goal in [
        (NESTED, "nested.pl", "car(id(X), [_, load(Y, _) | _])"),
        (RULES, "rules.pl", "over(X, Y)"),
    ]:
        seconds, _ = timed(partial(system.load, folder / name))
        rows[row] = seconds, digest(system.pairs(system.all(goal, [7])))
    return rows


def compile_job(kind, folder, _):
    kind().compile(folder / "graph.pl")


def open_job(kind, folder, keys):
    return {OPEN: opened(kind(), folder / f"graph{kind.suffix}", keys)}


def apart(job, *arguments):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def shown(name, value):
    if name == MEMORY:
        return f"{value:.0f} MB"
    return f"{value * 1e6:.1f} µs" if value < 1e-3 else f"{value * 1e3:,.0f} ms"


def against_janus(facts, rounds, seed):
    best = {Fraclog: {}, Janus: {}}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        keys = apart(write_inputs, folder, facts, random.Random(seed))
        for job in [graph_job, closure_job, clauses_job, compile_job, open_job]:
            for _ in range(1 if job is compile_job else rounds):
                for kind, rows in best.items():
                    for row, result in (apart(job, kind, folder, keys) or {}).items():
                        rows[row] = min(result, rows.get(row, result), key=lambda r: r[0])
    print(f"\n| {facts:,} facts | fraclog | janus-swi | ratio | target |\n|---|--:|--:|--:|--:|")
    for row, target in TARGETS.items():
        (ours, our_answers), (theirs, their_answers) = best[Fraclog][row], best[Janus][row]
        if our_answers != their_answers:
            sys.exit(f"the answers differ: {row}")
        ratio = f"{ours / theirs:.2f}" if ours / theirs <= target else f"**{ours / theirs:.2f}**"
        print(f"| {row} | {shown(row, ours)} | {shown(row, theirs)} | {ratio} | {target} |")


def start_up(rounds):
    def elapsed(*arguments):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        return time.perf_counter() - start

    root = Path(__file__).parents[1]
    compileall.compile_dir(root / "fraclog", quiet=1)  # as pip does for an installed package
    example = root / "examples" / "victoria.pl"
    commands = [
        ("-m", "fraclog", "query", example, "-g", "female(Who)"),
        ("-c", "import numpy, shapely, lark"),
    ]
    times = [[elapsed(*command) for command in commands] for _ in range(5 * rounds)]
    ours, imports = map(min, zip(*times, strict=True))
    print(
        f"start-up, elapsed: `fraclog query` {ours * 1e3:.0f} ms, the imports alone "
        f"{imports * 1e3:.0f} ms; ratio {ours / imports:.2f}, target 2"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for size in options.facts:
        against_janus(size, options.rounds, options.seed)
    start_up(options.rounds)
