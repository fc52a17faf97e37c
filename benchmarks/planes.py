"""How well and how fast the planes predict missing facts, beside PyKEEN.

    python benchmarks/planes.py GRAPH... [--seeds N] [--split valid] [--form FORM] [--pykeen]

Each GRAPH is a folder with train.tsv, valid.tsv and test.tsv. Everything runs at its defaults, and
times are CPU seconds over all threads.
Memory is as Linux counts it. --pykeen needs `pip install pykeen`.
"""

import logging
from collections.abc import Iterator
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from statistics import fmean, median
from time import perf_counter, process_time

import click
import numpy as np

import fraclog
from fraclog import Compound

FORMS = {
    "plain": lambda relation, a, b: Compound(relation, [a, b]),
    "wide": lambda relation, a, b: Compound("t", [relation, a, b]),
    "nested": lambda relation, a, b: Compound("holds", [Compound(relation, [a, b])]),
}
PEERS = ("RotatE", "TransE", "ComplEx")
PEER_EPOCHS = 100  # PyKEEN's default of 5 learns next to nothing


def triples(graph: Path, split: str) -> list[list[str]]:
    return [line.split("\t") for line in (graph / f"{split}.tsv").read_text("utf-8").splitlines()]


def program(graph: Path, split: str, form: str) -> fraclog.KnowledgeBase:
    facts = (FORMS[form](relation, a, b) for a, relation, b in triples(graph, split))
    return fraclog.loads("".join(f"{fact}.\n" for fact in facts))


def goal_seconds(kb: fraclog.KnowledgeBase, graph: Path, form: str) -> Iterator[float]:
    """The wall time of each of a hundred goals with one variable."""
    for a, relation, _ in triples(graph, "train")[:100]:
        goal = str(FORMS[form](relation, a, fraclog.Var("X")))
        start = perf_counter()
        kb.suggest(goal)
        yield perf_counter() - start


def ours(graph: Path, split: str, form: str, seeds: int, planes: int | None) -> None:
    kb, test = program(graph, "train", form), program(graph, split, form)
    other = program(graph, "valid" if split == "test" else "test", form)
    results, cpu, wall, decays = [], [], [], []
    for seed in range(seeds):
        cpu_start, wall_start = process_time(), perf_counter()
        decays.append(kb.generalise(planes=planes, seed=seed).decay)
        cpu.append(process_time() - cpu_start)
        wall.append(perf_counter() - wall_start)
        results.append(kb.evaluate(test, known=[other]))
    each = " ".join(f"{result.mrr:.3f}" for result in results)
    goals = sorted(goal_seconds(kb, graph, form))
    print(
        f"{graph.name}, {form}: MRR {fmean(result.mrr for result in results):.3f} ({each}), "
        f"first {fmean(result.hits_at_1 for result in results):.3f}, "
        f"in ten {fmean(result.hits_at_10 for result in results):.3f}, "
        f"counting {results[0].counting.mrr:.3f}; decays {decays}; "
        f"{fmean(cpu):.1f} CPU s in {fmean(wall):.1f} s; "
        f"a goal takes {1000 * median(goals):.1f} ms, and at most {1000 * goals[-1]:.1f}; "
        f"peak {getrusage(RUSAGE_SELF).ru_maxrss >> 10} MB",
        flush=True,
    )


def pykeen(graph: Path, split: str) -> None:
    import torch
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.models import model_resolver
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import TriplesFactory

    logging.disable(logging.WARNING)
    torch.set_num_threads(1)  # more threads only add to its CPU time
    train = TriplesFactory.from_labeled_triples(np.array(triples(graph, "train")))
    parts = {name: train.map_triples(np.array(triples(graph, name))) for name in ("valid", "test")}
    for name in PEERS:
        model = model_resolver.make(name, triples_factory=train, random_seed=0)
        loop = SLCWATrainingLoop(model=model, triples_factory=train)
        start = process_time()
        loop.train(train, num_epochs=PEER_EPOCHS, use_tqdm=False)
        seconds = process_time() - start
        known = [train.mapped_triples, *parts.values()]
        ranks = RankBasedEvaluator().evaluate(
            model, parts[split], batch_size=256, additional_filter_triples=known, use_tqdm=False
        )
        mrr = ranks.get_metric("both.realistic.inverse_harmonic_mean_rank")
        print(f"{graph.name}, PyKEEN's {name}: MRR {mrr:.3f}; {seconds:.1f} CPU s", flush=True)


@click.command(help=__doc__)
@click.argument("graphs", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=3)
@click.option("--planes", type=int)
@click.option("--split", type=click.Choice(["test", "valid"]), default="test")
@click.option("--form", type=click.Choice(list(FORMS)), default="plain")
@click.option("--pykeen", "with_peer", is_flag=True)
def main(
    graphs: tuple[Path, ...], seeds: int, planes: int | None, split: str, form: str, with_peer: bool
) -> None:
    warm = fraclog.loads("p(a, b). p(b, c). q(a, c).")
    warm.generalise(seconds=0.1)  # compile the kernels outside the timings
    warm.suggest()
    for graph in graphs:
        ours(graph, split, form, seeds, planes)
        if with_peer:
            pykeen(graph, split)


if __name__ == "__main__":
    main()
