"""The paper's procedure on polygons gives the store's answers, and regions that decode to them."""

import random
from dataclasses import replace

import numpy as np
import pytest
import shapely

import fraclog
from fraclog import Compound, Var
from fraclog.iraam.unification import unify
from fraclog.kb.knowledge_base import loader_of
from fraclog.kb.queries import value_text
from tests import plain
from tests.iraam.store.test_against_a_plain_unifier import program, random_fact, random_goal
from tests.iraam.store.test_edited_models import shared_model
from tests.plots.reading import EXAMPLES, spelt
from tests.seeds import seeds

pytestmark = pytest.mark.filterwarnings("ignore::fraclog.FraclogWarning")  # of singletons


def rows(answers):
    return [plain.canonical(list(answer.values())) for answer in answers]


def assert_agrees(kb, goal):
    """Returns the number of answers, so that a test can tell that it has seen some."""
    try:
        expected = rows(kb.query(goal))
    except fraclog.FraclogError:  # a cyclic answer
        with pytest.raises(fraclog.FraclogError):
            kb.unify(goal)
        return 0
    assert rows(match.bindings for match in kb.unify(goal)) == expected, goal
    return len(expected)


def flat_goals(rng, kb, count):
    facts = [f for n, a in kb.model.predicates for f in instances(kb, n, a)]
    for fact in rng.choices(facts, k=count) if facts else ():
        others = [Var("X"), Var("Y"), Var("_"), rng.choice(rng.choice(facts).args)]
        arguments = [rng.choice([argument, rng.choice(others)]) for argument in fact.args]
        yield value_text(Compound(fact.name, arguments))


def instances(kb, name, arity):
    goal = f"{name}({', '.join(f'A{n}' for n in range(arity))})"
    return [Compound(name, list(answer.values())) for answer in kb.query(goal)]


@pytest.mark.parametrize("seed", seeds(2))
def test_packed_models_with_links_and_variables(seed):
    rng = random.Random(seed)
    facts = [random_fact(rng) for _ in range(25)]
    kb = program(facts + facts[:3])
    assert sum(assert_agrees(kb, value_text(random_goal(rng, facts))) for _ in range(8))


@pytest.mark.parametrize("seed", seeds(2))
def test_models_after_asserts_and_retracts(seed):
    rng = random.Random(seed)
    facts = [random_fact(rng) for _ in range(12)]
    kb = program(facts[:6])
    for fact in facts[6:]:
        kb.holds(f"{rng.choice(['asserta', 'assertz'])}(F)", F=fact)
    for fact in rng.sample(facts, 3):
        kb.retract("F", F=fact)
    assert sum(assert_agrees(kb, value_text(random_goal(rng, facts))) for _ in range(8))


@pytest.mark.parametrize(("method", "name"), [("climb", "paper6"), ("learn", "nested4")])
@pytest.mark.parametrize("seed", seeds(1))
def test_fitted_models(method, name, seed):
    kb = fraclog.load(EXAMPLES / "small" / f"{name}.pl")
    kb.fit(method, seed=seed)
    assert sum(assert_agrees(kb, goal) for goal in flat_goals(random.Random(seed), kb, 10))


@pytest.mark.parametrize("seed", seeds(2))
def test_random_discs_on_random_decoders(seed):
    kb = fraclog.KnowledgeBase(shared_model(seed)[0])
    for name, arity in kb.model.predicates:
        assert assert_agrees(kb, f"{name}({', '.join(f'A{n}' for n in range(arity))})")
    for goal in flat_goals(random.Random(seed), kb, 5):
        assert_agrees(kb, goal)


@pytest.mark.parametrize("seed", seeds(2))
def test_discs_shrunk_and_moved_until_some_facts_are_lost(seed):
    rng = np.random.default_rng(seed)
    model = fraclog.loads("".join(f"e(a{n % 7}, b{n}, c{n}).\n" for n in range(60))).model
    shares = rng.uniform(0.25, 1, len(model.radii))
    shares[model.heads] = 1
    turns = rng.uniform(0, 2 * np.pi, len(shares))
    shifts = (0.99 * (1 - shares) * model.radii * [np.cos(turns), np.sin(turns)]).T
    kb = fraclog.KnowledgeBase(
        replace(model, centers=model.centers + shifts, radii=model.radii * shares)
    )
    assert 0 < assert_agrees(kb, "e(X, Y, Z)") < 60


def test_inverse_images_that_barely_meet_or_barely_miss():
    model = fraclog.loads("male(albert).").model
    angles = np.linspace(0, 2 * np.pi, 20_000)
    rim = model.centers[0] + model.radii[0] * np.column_stack([np.cos(angles), np.sin(angles)])
    roots = (np.log(rim / (1 - rim)) - model.biases[0]) @ np.linalg.inv(model.weights[0]).T
    image = plain.step(model, 1, roots)
    edge, radius = image[image[:, 0].argmax()], model.radii[1] / 10
    for distance, answers in (0.9999, 1), (1.0001, 0):
        centers = [model.centers[0], edge + np.array([distance * radius, 0])]
        kb = fraclog.KnowledgeBase(replace(model, centers=centers, radii=[model.radii[0], radius]))
        assert assert_agrees(kb, "male(X)") == answers
        assert not any(match.region.is_empty for match in kb.unify("male(X)"))


@pytest.mark.parametrize("method", ["pack", "climb"])
def test_a_region_is_the_points_that_decode_to_its_fact(method):
    kb = fraclog.load(EXAMPLES / "victoria.pl")
    kb.fit(method)
    for match in kb.unify("female(Who)"):
        size = shapely.minimum_bounding_radius(match.region)
        points = match.point + np.random.default_rng(0).uniform(-2 * size, 2 * size, (2000, 2))
        points = points[shapely.distance(match.region.boundary, shapely.points(points)) > size / 50]
        trees = [tree and spelt(kb.model, tree) for tree in plain.decode(kb.model, points)]
        held = [tree == ("female", match.bindings["Who"]) for tree in trees]
        assert any(held) and held == shapely.contains_xy(match.region, *points.T).tolist()


def test_a_model_that_no_store_has_seen_is_answered():
    model = fraclog.load(EXAMPLES / "victoria.pl").model
    swapped = {"alice": "edward", "edward": "alice"}
    model = replace(model, symbols=[swapped.get(symbol, symbol) for symbol in model.symbols])
    term, variables = loader_of(fraclog.loads("")).goal("female(Who)").instance({})
    matches = unify(model, term, variables, [("female", 1)])
    assert [match.bindings["Who"] for match in matches] == ["edward", "victoria"]


def test_a_constant_is_found_at_the_end_of_a_long_chain_of_links():
    kb = fraclog.loads("".join(f"deep({'s(' * 150}{end}{')' * 150}).\n" for end in "ab"))
    assert assert_agrees(kb, "deep(X)") == 2
    assert assert_agrees(kb, f"deep({'s(' * 150}b{')' * 150})") == 1


def test_rules_match_as_terms():
    (match,) = fraclog.load(EXAMPLES / "family.pl").unify("mother(victoria, alice) :- Body")
    assert match.bindings["Body"].args[:2] == ("alice", "victoria")
    assert match.fact.startswith("mother(_0, _1)")


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ("mother(X, Y)", "mother/2 has rules and no facts"),
        ("male(X), female(X)", "conjunctions and built-ins need query"),
        ("mail(X)", "mail/1 is not a stored predicate"),
        ("X", "needs a goal"),
        ("3", "needs a goal"),
    ],
)
def test_what_only_the_resolver_can_answer_is_refused(goal, cause):
    with pytest.raises(fraclog.FraclogError, match=cause):
        fraclog.load(EXAMPLES / "family.pl").unify(goal)


def test_a_dynamic_predicate_without_clauses_has_no_matches():
    assert fraclog.loads(":- dynamic seen/1.").unify("seen(X)") == []
