"""For random programs and goals, the answers and their order are those of a textbook unifier."""

import pickle
import random

import pytest

import fraclog
from fraclog import Compound, Var
from fraclog.kb.queries import value_text
from tests.plain import CONSTANTS, CyclicError, canonical, random_term, renamed, solutions, unify
from tests.seeds import seeds

VARIABLES = [Var(name) for name in "XYZ"]
PREDICATES = [("p", 1), ("p", 2), ("q", 3), ("wide", 11)]


def random_fact(rng, flat=False):
    name, arity = rng.choice(PREDICATES)
    if flat:
        return Compound(name, [rng.choice(CONSTANTS) for _ in range(arity)])
    variables = VARIABLES if rng.random() < 0.2 else []
    return Compound(name, [random_term(rng, 2, variables) for _ in range(arity)])


def loosened(rng, term):
    """The term with some parts made variables, and now and then one changed."""
    roll = rng.random()
    if roll < 0.4:
        return rng.choice([*VARIABLES, Var(f"V{rng.randrange(99)}"), Var(f"W{rng.randrange(99)}")])
    if roll < 0.43:
        return random_term(rng, 1, VARIABLES)
    if isinstance(term, Compound):
        return Compound(term.name, [loosened(rng, part) for part in term.args])
    if isinstance(term, list) and term and rng.random() < 0.5:
        return Compound("[|]", [loosened(rng, term[0]), loosened(rng, term[1:])])
    return term


def random_goal(rng, facts):
    fact = rng.choice(facts) if facts else random_fact(rng)
    return Compound(fact.name, [loosened(rng, part) for part in fact.args])


def program(facts):
    declared = "".join(f":- dynamic {name}/{arity}.\n" for name, arity in PREDICATES)
    return fraclog.loads(declared + "".join(f"{value_text(fact)}.\n" for fact in facts))


def compare(kb, facts, goals):
    try:
        expected = list(solutions(goals, facts, {}))
    except CyclicError:
        return 0
    text = value_text(goals[0] if len(goals) == 1 else Compound(",", goals))
    answers = list(kb.query(text))
    names = [Var(name) for name in answers[0]] if answers else []
    assert [canonical(list(a.values())) for a in answers] == [canonical(names, b) for b in expected]
    if names:
        rows = zip(*kb.columns(text).values(), strict=True)
        assert [canonical(list(row)) for row in rows] == [canonical(names, b) for b in expected]
    return len(answers)


pytestmark = pytest.mark.filterwarnings("ignore::fraclog.FraclogWarning")


@pytest.mark.parametrize("seed", seeds(8))
def test_queries(seed):
    rng = random.Random(seed)
    facts = [random_fact(rng, flat=seed % 2) for _ in range(rng.choice([20, 150, 250]))]
    facts += rng.sample(facts, 5)
    kb = program(facts)
    counts = [compare(kb, facts, [random_goal(rng, facts)]) for _ in range(40)]
    counts += [compare(kb, facts, [random_goal(rng, facts) for _ in "ab"]) for _ in range(5)]
    assert sum(counts) > 10
    assert kb.check()


@pytest.mark.parametrize("seed", seeds(6))
def test_asserts_retracts_saves_and_loads(seed, tmp_path):
    rng = random.Random(seed)
    facts = [random_fact(rng, flat=seed % 2) for _ in range(rng.choice([0, 60]))]
    kb = program(facts)
    for _ in range(250):
        roll, fact, goal = rng.random(), random_fact(rng, flat=seed % 2), random_goal(rng, facts)
        if roll < 0.3:
            kb.add("F", F=fact)
            facts.append(fact)
        elif roll < 0.5:
            assert kb.holds("asserta(F)", F=fact)
            facts.insert(0, fact)
        elif roll < 0.75:
            try:
                matches = [unify(goal, renamed(old, 1), {}) is not None for old in facts]
            except CyclicError:
                continue
            assert kb.retract("F", F=goal) == any(matches)
            if any(matches):
                del facts[matches.index(True)]
        elif roll < 0.765:
            kb.save(tmp_path / "model.npz")
            kb = fraclog.load(tmp_path / "model.npz")
        elif roll < 0.77:
            kb = pickle.loads(pickle.dumps(kb))
        else:
            compare(kb, facts, [goal])
    source = tmp_path / "source.pl"
    source.write_text("".join(f"{value_text(fact)}.\n" for fact in facts), encoding="utf-8")
    certificate = kb.check(source)
    assert certificate.exact
    assert not certificate.reordered
