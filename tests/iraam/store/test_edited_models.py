"""The geometry is the truth: edit the discs in a saved model, and the answers follow."""

import json

import numpy as np
import pytest

import fraclog
from fraclog import Compound, Model, ModelError
from fraclog.iraam.symbols import FACT, StructureSymbol
from tests.geometry.models import crowded_model, surveyed
from tests.plain import decode
from tests.seeds import seeds


class Saved:
    def __init__(self, path, text):
        self.path = path
        fraclog.loads(text).save(path)
        with np.load(path) as file:
            self.arrays = dict(file)
        self.symbols = json.loads(self.arrays["symbols"].tobytes())

    def disc(self, name):
        named = [self.symbols[label][1:2] == [name] for label in self.arrays["labels"]]
        return named.index(True)

    def of_kind(self, kind):
        return [
            d for d, label in enumerate(self.arrays["labels"]) if self.symbols[label][0] == kind
        ]

    def load(self):
        self.arrays["symbols"] = np.frombuffer(json.dumps(self.symbols).encode(), np.uint8)
        np.savez(self.path, **self.arrays)
        return fraclog.load(self.path)


def who(kb, predicate):
    return kb.columns(f"{predicate}(X)")["X"]


@pytest.fixture
def saved(tmp_path):
    text = "male(albert). male(edward). male(leopold). female(alice). female(victoria)."
    return Saved(tmp_path / "model.npz", text)


def test_swapping_two_labels(saved):
    pair = [saved.disc("edward"), saved.disc("alice")]
    saved.arrays["labels"][pair] = saved.arrays["labels"][pair[::-1]]
    kb = saved.load()
    assert who(kb, "male") == ["albert", "alice", "leopold"]
    assert who(kb, "female") == ["edward", "victoria"]


def test_moving_a_disc(saved):
    centers, radii = saved.arrays["centers"], saved.arrays["radii"]
    alice, edward = saved.disc("alice"), saved.disc("edward")
    # Into the gap at the side of alice's disc, which lies under the head `female`.
    centers[edward], radii[edward] = centers[alice] + [1.05 * radii[alice], 0], radii[alice] / 100
    kb = saved.load()
    assert who(kb, "male") == ["albert", "leopold"]
    assert who(kb, "female") == ["edward", "alice", "victoria"]


def test_growing_a_disc_into_a_new_overlap(saved):
    keep = [saved.disc(name) for name in ("male", "female", "albert")]
    for key in ("centers", "radii", "labels"):
        saved.arrays[key] = saved.arrays[key][keep]
    model = saved.load().model

    def step(side, points):
        return 1 / (1 + np.exp(-(points @ model.weights[side].T + model.biases[side])))

    angle = np.linspace(0, 2 * np.pi, 4000)
    rim = model.centers[1] + model.radii[1] * np.column_stack([np.cos(angle), np.sin(angle)])
    roots = (np.log(rim / (1 - rim)) - model.biases[0]) @ np.linalg.inv(model.weights[0]).T
    touching = np.linalg.norm(step(1, roots) - model.centers[2], axis=1).min()
    saved.arrays["radii"][2] = touching * 0.999
    assert who(saved.load(), "female") == []
    saved.arrays["radii"][2] = touching * 1.001
    kb = saved.load()
    assert who(kb, "female") == who(kb, "male") == ["albert"]


def test_the_certificate_names_what_an_edit_changed(saved, tmp_path):
    (tmp_path / "source.pl").write_text(
        "male(albert). male(leopold). male(edward). female(alice).\n"
    )
    saved.symbols[saved.arrays["labels"][saved.disc("alice")]] = ["atom", "alix"]
    certificate = saved.load().check(tmp_path / "source.pl")
    assert not certificate
    assert certificate.missing == ["female(alice)."]
    assert certificate.spurious == ["female(alix).", "female(victoria)."]
    assert certificate.reordered == ["male/1"]


def shared_model(seed):
    """Random discs of which some are heads, kept only if every tree that they hold is a fact."""
    bare = crowded_model(np.random.default_rng(seed), depth=2, count=60)
    symbols, heads = [f"a{disc}" for disc in range(len(bare.radii))], {}
    for (head, body), _ in surveyed(bare, range(len(symbols))):
        heads.setdefault(head, []).append([body] if isinstance(body, int) else list(body))
    chosen, leaves = [], set()
    for head, bodies in heads.items():
        used = {disc for body in bodies for disc in body}
        if len(set(map(len, bodies))) == 1 and head not in leaves | used and not used & {*chosen}:
            chosen.append(head)
            leaves |= used
            symbols[head] = StructureSymbol(FACT, "p", len(bodies[0]))
    labels = np.arange(len(symbols))
    model = Model.on(bare.attractor, bare.centers, bare.radii, labels, symbols)
    trees = [[head, *body] for head in chosen for body in heads[head]]
    trees.sort(key=lambda discs: sorted(discs, reverse=True))
    return model, [Compound("p", [symbols[disc] for disc in tree[1:]]) for tree in trees]


def held(kb):
    return sorted(kb.generate(10_000), key=lambda fact: len(fact.args))


@pytest.mark.parametrize("seed", seeds(6))
def test_shared_discs_on_a_random_decoder_can_be_read_and_changed(seed, tmp_path):
    model, facts = shared_model(seed)
    kb = fraclog.KnowledgeBase(model)
    assert kb.generate(10_000) == facts
    for fact in facts[:3]:
        point = np.array([kb.encode("F", F=fact)])
        (head, body) = decode(model, point)[0]
        assert [model.symbols[d] for d in np.ravel(body)] == list(fact.args)
        assert model.symbols[head].name == "p"
        assert kb.decode(*point[0]).discs == [head, *np.ravel(body)]

    for fact in facts[::2]:
        assert kb.retract("F", F=fact)
        facts.remove(fact)
    facts.append(Compound("p", [Compound("f", [list(range(12))]), "b"]))
    kb.add("F", F=facts[-1])
    kb.save(tmp_path / "model.npz")
    facts.sort(key=lambda fact: len(fact.args))
    assert held(kb) == held(fraclog.load(tmp_path / "model.npz")) == facts


def poke(key, index, value):
    return lambda saved: saved.arrays[key].__setitem__(index, value)


def relabel(kind, symbol):
    def edit(saved):
        label = saved.arrays["labels"][saved.of_kind(kind)[0]]
        saved.symbols[label] = symbol(saved.symbols[label])

    return edit


def loop(saved):
    """Make the innermost part's leaf a link to that very part."""
    number = saved.symbols[saved.arrays["labels"][saved.of_kind("part")[0]]][1]
    for index, symbol in enumerate(saved.symbols):
        if symbol == ["atom", "z"]:
            saved.symbols[index] = ["link", number, 1]


FAULTS = {
    "finite": poke("weights", (0, 0, 0), np.nan),
    "not invertible": poke("weights", 1, [[1, 2], [2, 4]]),
    "overlap": lambda saved: poke("centers", 0, saved.arrays["centers"][1])(saved),
    "leaves the attractor": poke("centers", 0, [0.99, 0.01]),
    "unit square": poke("centers", 0, [np.inf, 0.5]),
    "float64 cannot": poke("radii", 0, 1e-17),
    "not among the symbols": poke("labels", 0, 999),
    "shapes": lambda saved: saved.arrays.update(radii=saved.arrays["radii"][1:]),
    "is not a symbol": relabel("atom", lambda _: ["rational", "1r3"]),
    "not a clause": relabel("fact", lambda _: ["fact", "n", 7]),
    "leads to 0 parts": relabel("link", lambda old: ["link", 999, old[2]]),
    "loop": loop,
    "another head": relabel("rule", lambda _: ["rule", "other", 1]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_model_that_breaks_the_definitions_is_refused_by_name(fault, tmp_path):
    saved = Saved(tmp_path / "model.npz", "n(s(s(s(s(s(s(s(s(z))))))))). r(X) :- n(X).")
    FAULTS[fault](saved)
    with pytest.raises(ModelError, match=f"model.npz is not a valid model: .*{fault}"):
        saved.load()
