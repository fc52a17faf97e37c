"""How many of ten facts left out of a random family are among its first twenty suggestions.

Run from the project's root as `python -m benchmarks.planes_families`. No setting was chosen on
these seeds.
"""

import fraclog
from tests.planes.families import VOCABULARIES, with_ten_left_out

SIZES = (200, 250, 300, 400, 500, 600)


def found(seed: int, vocabulary: str, size: int) -> int:
    text, left_out = with_ten_left_out(seed, vocabulary, size)
    kb = fraclog.loads(text)
    kb.generalise()
    return len({suggestion.fact for suggestion in kb.suggest(k=20)} & set(left_out))


if __name__ == "__main__":
    for name, predicates in VOCABULARIES.items():
        counts = [found(2000 + size, name, size) for size in SIZES]
        print(f"{predicates}: {counts}", flush=True)
