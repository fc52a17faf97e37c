"""What ten times the work costs, for each job in scaling.pl. About ten is right.

python benchmarks/scaling.py [N]
"""

import gc
import sys
import time
from pathlib import Path

import fraclog

PROGRAM = Path(__file__).with_suffix(".pl")


def seconds(name: str, size: int) -> float:
    """The CPU time of one job in a new knowledge base."""
    kb = fraclog.load(PROGRAM)
    gc.collect()  # or this job might pay for freeing the last
    start = time.process_time()
    if not kb.holds("job(Name, N)", Name=name, N=size):
        raise SystemExit(f"{name} failed")
    return time.process_time() - start


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 3000
    print(f"| Job | {size:,}, s | {10 * size:,}, s | Ratio |\n|---|--:|--:|--:|")
    for name in fraclog.load(PROGRAM).columns("clause(job(Name, _), _)")["Name"]:
        seconds(name, 100)  # imports and the library's parsing are no part of the job
        small, large = seconds(name, size), seconds(name, 10 * size)
        print(f"| {name} | {small:.3f} | {large:.2f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
