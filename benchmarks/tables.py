"""CPU seconds to load the same rows by each route: the table of docs/tables.md.

python benchmarks/tables.py --rows 1000000
"""

import argparse
import gc
import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd
import polars as pl

import fraclog


def sales(count):
    """Columns of customers, items, quantities and prices."""
    rng = np.random.default_rng(0)
    return {
        "customer": [f"c{k}" for k in rng.integers(count // 10 + 1, size=count)],
        "item": [f"item{k}" for k in rng.integers(1000, size=count)],
        "quantity": rng.integers(1, 100, count).tolist(),
        "price": (rng.integers(1, 10_000, count) / 100).tolist(),
    }


def added(table):
    kb = fraclog.KnowledgeBase()
    kb.add_table("sale", table)
    return kb


def seconds(load, source, last_row):
    """The time to load and to find the last row, which shows that the rows are there."""
    gc.collect()
    start = process_time()
    kb = load(source)
    assert kb.holds("sale(A, B, C, D)", **dict(zip("ABCD", last_row, strict=True)))
    return process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="the least time is reported")
    options = parser.parse_args()
    logging.getLogger("fraclog.tables").disabled = True
    columns = sales(options.rows)
    rows = list(zip(*columns.values(), strict=True))
    with TemporaryDirectory() as folder:
        prolog, delimited = Path(folder, "sale.pl"), Path(folder, "sale.csv")
        prolog.write_text("".join("sale({},{},{},{}).\n".format(*row) for row in rows))
        pl.DataFrame(columns).write_csv(delimited)
        routes = {
            "`load` of a .pl file": (fraclog.load, prolog),
            "`load` of a .csv file": (fraclog.load, delimited),
            "`add_table` of a pandas frame": (added, pd.DataFrame(columns)),
            "`add_table` of a polars frame": (added, pl.DataFrame(columns)),
            "`add_table` of a dict of lists": (added, columns),
            "`add_table` of a list of tuples": (added, rows),
        }
        print("| Route | CPU seconds |\n|---|--:|")
        for name, route in routes.items():
            least = min(seconds(*route, rows[-1]) for _ in range(options.repeats))
            print(f"| {name} | {least:.2f} |", flush=True)


if __name__ == "__main__":
    main()
