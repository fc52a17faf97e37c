"""Large jobs and jobs past a limit, each under a 4 GB cap: python benchmarks/limits.py [WORD]"""

import multiprocessing
import re
import resource
import sys
import time

import fraclog

CAP = 4 << 30
CLOSURE = ":- table r/2. r(X, Y) :- e(X, Y). r(X, Z) :- r(X, Y), e(Y, Z).\n"


def holds(text, goal):
    assert fraclog.loads(text).holds(goal)


def nested(depth):
    holds(f"p({'s(' * depth}z{')' * depth}).", "p(s(_))")


def listed(length):
    holds(f"p({list(range(length))}).", f"p(L), length(L, {length})")


def recursion(depth):
    holds("down(0, 0) :- !. down(N, S) :- M is N - 1, down(M, T), S is T + 1.", f"down({depth}, _)")


def graph(edges):
    nodes = edges // 3
    return "".join(f"e(n{i % nodes}, n{i * i // 7 % nodes}).\n" for i in range(edges))


JOBS = {
    "100,000 binary facts": lambda: holds(graph(100_000), "e(n1, _)"),
    "1,000,000 binary facts": lambda: holds(graph(1_000_000), "e(n1, _)"),
    "5,000,000 binary facts": lambda: holds(graph(5_000_000), "e(n1, _)"),
    "10,000,000 binary facts": lambda: holds(graph(100_000) * 100, "e(n1, _)"),
    "a fact nested 9,000 deep": lambda: nested(9_000),
    "a fact nested 90,000 deep": lambda: nested(90_000),
    "a fact nested 1,000,000 deep": lambda: nested(1_000_000),
    "a list of 100,000": lambda: listed(100_000),
    "a list of 1,000,000": lambda: listed(1_000_000),
    "recursion 90,000 deep": lambda: recursion(90_000),
    "recursion 900,000 deep": lambda: recursion(900_000),
    "recursion without end": lambda: recursion(-1),
    "`X is 10 ** (10 ** 10)`": lambda: holds("", "X is 10 ** (10 ** 10)"),
    "`findall` without end": lambda: holds("", "findall(X, between(1, inf, X), _)"),
    "the closure of a random graph of 100,000 edges": lambda: holds(
        CLOSURE + graph(100_000), "r(_, _)"
    ),
}


def measure(name):
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    start, outcome = time.process_time(), "answers"
    try:
        JOBS[name]()
    except fraclog.FraclogError as error:
        limit = re.search(r"FRACLOG_MAX_(\w+)", str(error))
        outcome = f"refused at `{limit[1]}`" if limit else f"refused: {str(error).split(':')[0]}"
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"| {name} | {outcome} | {seconds:.1f} | {peak >> 10:,} |", flush=True)


if __name__ == "__main__":
    print("| Job | Outcome | CPU seconds | Peak MB |\n|---|---|--:|--:|", flush=True)
    for job in (job for job in JOBS if all(word in job for word in sys.argv[1:])):
        process = multiprocessing.Process(target=measure, args=[job])
        process.start()
        process.join()
