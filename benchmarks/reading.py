"""CPU time to read Prolog text into clauses, the best of three: python benchmarks/reading.py"""

import random
import time

from fraclog.prolog.syntax.reader import Reader
from fraclog.prolog.syntax.runs import ConstantTable

CASES = [
    ("edge(n{a}, n{b}).", 100_000),
    ("edge(n{a}, n{b}).", 1_000_000),
    ("edge({a}, {b}).", 100_000),
    ("place('Stop {a}', {a}.{b}).", 100_000),
    ("car(id({a}), [long, {b}]).", 20_000),
    ("word({a}, s:np/{b}, [det]).", 20_000),
    ("p{a}(X, Y) :- q(X, Z), Z > {b}, r(Z, Y).", 20_000),
]


def seconds(text):
    start = time.process_time()
    list(Reader(text).clauses([], ConstantTable()))
    return time.process_time() - start


if __name__ == "__main__":
    rng = random.Random(0)
    for form, count in CASES:
        lines = (
            form.format(a=rng.randrange(count // 3), b=rng.randrange(count // 3))
            for _ in range(count)
        )
        text = "\n".join(lines)
        best = min(seconds(text) for _ in range(3))
        print(f"{form.format(a=1, b=2):40}{count:>10,} clauses {best:6.2f} s")
