"""How each feature's CPU time grows with its input.

    python benchmarks/features.py [--facts 10000 100000] [--only WORD]

Every cell is measured on a knowledge base that is freshly loaded, so it includes building any
index that the job needs.
"""

import argparse
import gc
import io
import random
import tempfile
import time
from pathlib import Path

import fraclog

RULES = """
walk(_, 0) :- !.
walk(X, N) :- M is N - 1, ( edge(X, Y) -> true ; Y = n0 ), walk(Y, M).
"""


def text(form, count):
    rng, nodes = random.Random(0), count * 3 // 10 + 1
    return "\n".join(
        form.format(i=i, a=rng.randrange(nodes), b=rng.randrange(nodes)) for i in range(count)
    )


def loading(form, goal, share=1):
    def prepare(count):
        program = text(form, count // share)
        return lambda: fraclog.loads(program).once(goal)

    return prepare


def using(job, form="edge(n{a}, n{b})."):
    def prepare(count):
        kb = fraclog.loads(text(form, count) + RULES)
        return lambda: job(kb, count)

    return prepare


def alternate(kb, times):
    for i in range(times):
        kb.add("edge(X, Y)", X=f"m{i}", Y=f"n{i}")
        assert kb.holds("edge(X, _)", X=f"m{i}")


def save(kb, _):
    with tempfile.TemporaryDirectory() as folder:
        kb.save(Path(folder, "model.npz"))


def plot(kb, goal=None):
    kb.plot(goal).savefig(io.BytesIO(), format="png")


WIDE = "row({i}" + ", c{a}, {b}" * 7 + ", x)."
JOBS = {
    "load N binary facts": loading("edge(n{a}, n{b}).", "edge(n1, _)"),
    "load N with quoted atoms and floats": loading("at('Stop {a}', {a}.{b}).", "at('Stop 1', _)"),
    "load N/10 of arity 16": loading(WIDE, "row(1" + ", _" * 15 + ")", 10),
    "load N/10 nested": loading("car(id({a}), [long, f({b}, _)]).", "car(id(1), _)", 10),
    "load N/10 rules": loading("p({i}, X) :- q(X, Z), Z > {b}.", "clause(p(1, _), _)", 10),
    "load N/5 predicates": loading("p{i}(n{a}, n{b}).", "p1(_, _)", 5),
    "the first answer of N": using(lambda kb, _: kb.once("edge(X, Y)")),
    "all N answers through `query`": using(lambda kb, _: list(kb.query("edge(X, Y)"))),
    "all N through `findall`": using(lambda kb, _: kb.once("findall(_X, edge(_X, _), _)")),
    "a constant with N discs": using(lambda kb, _: kb.columns("p(X, _, hub)"), "p({i}, x, hub)."),
    "a rule that makes 10,000 look-ups": using(lambda kb, _: kb.once("walk(n0, 10000)")),
    "1,000 asserts, each with a query": using(lambda kb, _: alternate(kb, 1000)),
    "10,000 asserts, each with a query": using(lambda kb, _: alternate(kb, 10_000)),
    "1,000 retracts": using(
        lambda kb, _: [kb.retract("edge(X, _)", X=f"n{i}") for i in range(1000)]
    ),
    "retractall of N": using(lambda kb, _: kb.once("retractall(edge(_, _))")),
    "explain": using(lambda kb, _: str(kb.explain("edge(n1, Y)"))),
    "check": using(lambda kb, _: kb.check()),
    "save": using(save),
    "plot the model": using(lambda kb, _: plot(kb)),
    "plot a query": using(lambda kb, _: plot(kb, "edge(n1, Y)")),
}


def seconds(prepare, count):
    job = prepare(count)
    gc.collect()  # or an earlier job's garbage would be charged to this one
    start = time.process_time()
    job()
    return time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    print("| CPU seconds | " + " | ".join(f"N = {count:,}" for count in options.facts) + " |")
    print("|---|" + "--:|" * len(options.facts))
    for name, prepare in JOBS.items():
        if options.only in name:
            seconds(prepare, 100)  # pays for the imports
            cells = (f"{seconds(prepare, count):.3f}" for count in options.facts)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
