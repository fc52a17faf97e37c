"""After any mix of edits, loads and changes, the program is a fresh load plus what was asserted."""

import os
import pickle
import shutil
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

import fraclog

NUMBERS = st.integers(0, 3)
TEXT_OF_LINE = {
    "p": "p({}).",
    "q": "q({}).",
    "r": "r(X) :- X = {}.",
    "m": "m({}).",
    "e": "e({}).",
    "asserts": ":- assertz(p({})).",
    "copies": ":- forall(clause(p(X), true), assertz(q(X))).",
    "retracts": ":- ignore(retract(q({}))).",
    "tests": ":- if(catch(r({0}), _, fail)). p({0}). :- endif.",
    "initializes": ":- initialization(forall(clause(q(X), true), assertz(m(X)))).",
    "tables": ":- table m(max).",
    "shares r": ":- multifile r/1.",
    "shares e": ":- multifile e/1.",
    "lib": ":- ensure_loaded(lib).",
    "mod": ":- use_module(mod).",
}
KINDS = {
    "a": list(TEXT_OF_LINE),
    "b": list(TEXT_OF_LINE),
    "lib": [kind for kind in TEXT_OF_LINE if kind != "lib"],
    "mod": ["e"],
}
EDITS = st.sampled_from(list(KINDS)).flatmap(
    lambda name: st.tuples(
        st.just(name), st.lists(st.tuples(st.sampled_from(KINDS[name]), NUMBERS), max_size=8)
    )
)


class Clause(NamedTuple):
    owner: str
    name: str
    number: int


class FreshLoad:
    """The program that a session's events give, worked out from nothing each time."""

    def __init__(self, disk, events, turns):
        self.disk, self.given_turns = disk, turns
        self.clauses, self.declared, self.turns, self.rule_givers = [], set(), {}, []
        self.meaning_of_e = None
        for kind, subject in list(events):
            if kind == "load":
                self.load(subject, turn=0)
            elif kind == "retract" and subject in self.clauses:
                self.clauses.remove(subject)
            elif kind == "retract":  # its file has lost it, so it is forgotten
                events.remove((kind, subject))
            else:
                self.clauses.insert(0 if kind == "asserta" else len(self.clauses), subject)
        rank = {"query": 1, "front": -1}
        self.clauses.sort(key=lambda clause: rank.get(clause.owner.rstrip("0123456789"), 0))

    def load(self, file, turn):
        if file in self.turns:
            return
        self.turns[file] = max(turn, self.given_turns.get(file, 0))
        for kind, number in self.disk[file]:
            self.obey(file, kind, number)
        for _ in [kind for kind, _ in self.disk[file] if kind == "initializes"]:
            self.clauses += [Clause(file, "m", number) for number in self.numbers("q")]

    def obey(self, file, kind, number):
        if kind in ("lib", "mod"):
            self.load(kind, self.turns[file])
        elif kind == "copies":
            self.clauses += [Clause(file, "q", number) for number in self.numbers("p")]
        elif kind == "retracts" and (found := self.first("q", number)):
            self.clauses.remove(found)
        elif kind == "asserts" or (kind == "tests" and number in self.numbers("r")):
            self.clauses.append(Clause(file, "p", number))
        elif kind == "e" and file == "mod":
            self.clauses.append(Clause(file, "mod:e", number))
        elif kind == "e":  # a plain file's first clause overrides the import, unless it is shared
            is_shared = "mod" in self.turns and "shares e" in self.declared
            self.meaning_of_e = self.meaning_of_e or ("mod:e" if is_shared else "e")
            self.clauses.append(Clause(file, self.meaning_of_e, number))
        elif kind in "pqrm":
            self.clauses.append(Clause(file, kind, number))
            self.rule_givers += [file] * (kind == "r")
        elif kind in ("tables", "shares r", "shares e"):
            self.declared.add(kind)

    def first(self, name, number):
        return next((clause for clause in self.clauses if clause[1:] == (name, number)), None)

    def numbers(self, name):
        clauses = [clause for clause in self.clauses if clause.name == name]
        if name == "r" and clauses and "shares r" not in self.declared:
            last = sorted(self.rule_givers, key=self.turns.get)[-1]
            clauses = [clause for clause in clauses if clause.owner == last]
        return [clause.number for clause in clauses]

    def answers(self, name):
        numbers = self.numbers((self.meaning_of_e or "mod:e") if name == "e" else name)
        is_tabled = name == "m" and "tables" in self.declared
        return [max(numbers)] if is_tabled and numbers else numbers


class Session(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.disk, self.clock = Path(tempfile.mkdtemp()), {}, 10**9
        self.kb, self.events, self.turns = fraclog.KnowledgeBase(), [], {}

    def teardown(self):
        shutil.rmtree(self.folder)

    @initialize(data=st.data())
    def start(self, data):
        for name, kinds in KINDS.items():
            lines = st.lists(st.tuples(st.sampled_from(kinds), NUMBERS), min_size=3, max_size=8)
            self.write(name, data.draw(lines))
        self.consult("a", by_goal=False)

    def write(self, name, lines):
        text = "\n".join(TEXT_OF_LINE[kind].format(number) for kind, number in lines)
        if name == "mod":
            text, lines = f":- module(mod, [e/1]). e(9).\n{text}", [("e", 9), *lines]
        self.disk[name], self.clock = lines, self.clock + 5
        path = self.folder / f"{name}.pl"
        path.write_text(text)
        os.utime(path, (self.clock, self.clock))
        self.renew(name)

    def renew(self, name):
        """What queries retracted from a file comes back when it is edited or consulted."""
        self.events = [e for e in self.events if e[0] != "retract" or e[1].owner != name]

    def fresh(self):
        return FreshLoad(self.disk, self.events, self.turns)

    @rule(edit=EDITS)
    def edit_and_consult(self, edit):
        self.write(*edit)
        self.consult(edit[0], by_goal=False)

    @rule(name=st.sampled_from(list(KINDS)), by_goal=st.booleans())
    def consult(self, name, by_goal):
        if by_goal:
            assert self.kb.holds("consult(File)", File=str(self.folder / name))
        else:
            self.kb.consult(self.folder / name)
        self.renew(name)
        self.events += [] if name in self.turns else [("load", name)]
        self.turns[name] = max(self.turns.values(), default=0) + 1

    @rule(edits=st.lists(EDITS, max_size=2))
    def edit_and_make(self, edits):
        for edit in edits:
            self.write(*edit)
        self.kb.make()

    @rule(number=NUMBERS)
    def fail_to_load(self, number):
        text = f":- table m(min). p({number}). r(9) :- true. :- retractall(q(_)). :- [lib]. oops("
        (self.folder / "bad.pl").write_text(text)
        with pytest.raises(fraclog.PrologSyntaxError):
            self.kb.consult(self.folder / "bad.pl")

    @rule(name=st.sampled_from("pqm"), number=NUMBERS, first=st.booleans())
    def add(self, name, number, first):
        kind, owner = ("asserta", "front") if first else ("assertz", "query")
        assert self.kb.holds(f"{kind}({name}({number}))")
        self.clock += 1
        self.events.append((kind, Clause(f"{owner}{self.clock}", name, number)))

    @rule(name=st.sampled_from("pq"), number=NUMBERS)
    def retract(self, name, number):
        found = self.fresh().first(name, number)
        assert self.kb.retract(f"{name}({number})") == bool(found)
        self.events += [("retract", found)] if found else []

    @rule()
    def fit(self):
        self.kb.fit("pack")

    @rule(by_pickle=st.booleans(), goes_on=st.booleans())
    def save_and_load(self, by_pickle, goes_on):
        if by_pickle:
            twin = pickle.loads(pickle.dumps(self.kb))
        else:
            self.clock += 1
            self.kb.save(self.folder / f"{self.clock}.npz")
            twin = fraclog.load(self.folder / f"{self.clock}.npz")
        self.check(twin)
        fresh = self.fresh()
        if goes_on and "mod" not in fresh.turns:  # the model is then a file that is never edited
            lines = [(name, number) for name in "pqrme" for number in fresh.numbers(name)]
            self.disk["saved"] = lines + [(kind, 0) for kind in fresh.declared]
            self.kb, self.events, self.turns = twin, [("load", "saved")], {"saved": 0}

    @invariant()
    def answers_agree(self):
        self.check(self.kb)

    def check(self, kb):
        fresh = self.fresh()
        for name in [*"pqrme", *["mod:e"] * ("mod" in fresh.turns)]:
            goal = f"catch({name}(X), error(existence_error(_, _), _), fail)"
            assert [answer["X"] for answer in kb.query(goal)] == fresh.answers(name), name


@pytest.mark.parametrize("as_if_large", [False, True])
def test_any_session_agrees_with_a_plain_model(as_if_large, monkeypatch):
    if as_if_large:  # take the routes that are meant for large tables
        monkeypatch.setattr("fraclog.kb.loading.ledger.shelf._FEWEST_PUT_BACK", 1)
        monkeypatch.setattr("fraclog.kb.loading.ledger.memo._MOST_COMPARED", 1)
        monkeypatch.setattr("fraclog.iraam.store.store._FEWEST_PACKED", 0)
    options = settings(
        max_examples=240 if os.environ.get("FRACLOG_LONG_TESTS") else 12,
        stateful_step_count=25,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    with warnings.catch_warnings(action="ignore", category=fraclog.FraclogWarning):
        run_state_machine_as_test(seed(as_if_large)(Session), settings=options)
