"""After any mix of edits, loads and changes, the program is a fresh load plus what was asserted."""

import os
import pickle
import shutil
import tempfile
import warnings
from pathlib import Path

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import fraclog

NUMBERS = st.integers(0, 4)
TEXT_OF_LINE = {
    "p": "p({}).",
    "q": "q({}).",
    "r": "r(X) :- X = {}.",
    "m": "m({}).",
    "asserts": ":- assertz(p({})).",
    "runs": ":- ignore(fail).",
    "tables": ":- table m(max).",
    "loads": ":- ensure_loaded(lib).",
}
# A file with an asserting directive is read again when an earlier one changes, which brings back
# what was retracted from it. So only q is retracted, and that file has none.
KINDS = {
    "a": ["p", "r", "m", "asserts", "tables", "loads", "runs"],
    "b": ["p", "q", "q", "r", "m", "tables", "loads", "runs"],
    "lib": ["p", "q", "q", "r", "m", "tables", "runs"],
}
EDITS = st.sampled_from(list(KINDS)).flatmap(
    lambda name: st.tuples(
        st.just(name), st.lists(st.tuples(st.sampled_from(KINDS[name]), NUMBERS), max_size=6)
    )
)


class PlainProgram:
    """Lists of lines, and no geometry, ids or ledger."""

    def __init__(self, disk, saved=()):
        self.disk = disk
        self.roots, self.loaded, self.turns = ["saved"], {"saved": list(saved)}, {"saved": 0}
        self.front, self.back = [], []

    def read(self, name, turn):
        self.loaded[name], self.turns[name] = list(self.disk[name]), turn
        if "lib" not in self.loaded and any(kind == "loads" for kind, _ in self.disk[name]):
            self.read("lib", turn)

    def consult(self, name):
        self.roots += [] if name in self.roots else [name]
        self.read(name, max(self.turns.values()) + 1)
        self.drop_unused_library()

    def make(self, edited):
        for name in self.files():
            if name in edited:
                self.read(name, self.turns[name])
        self.drop_unused_library()

    def drop_unused_library(self):
        if "lib" not in self.files():
            self.loaded.pop("lib", None)

    def files(self):
        return list(dict.fromkeys(name for name, _ in self.lines()))

    def lines(self):
        """Each file's name with each of its lines, in the order of a fresh load."""
        seen = set()

        def visit(name):
            if name not in seen:
                seen.add(name)
                yield name, ("start", 0)
                for line in self.loaded[name]:
                    yield from visit("lib") if line[0] == "loads" else [(name, line)]

        return [line for root in self.roots for line in visit(root)]

    def rules(self):
        """The rules for r that the last file gave since any other file gave one."""
        given = [(name, number) for name, (kind, number) in self.lines() if kind == "r"]
        given.sort(key=lambda entry: self.turns[entry[0]])
        while any(name != given[-1][0] for name, _ in given):
            del given[0]
        return [("r", number) for _, number in given]

    def clauses(self):
        lines = [line for _, line in self.lines() if line[0] not in ("start", "r")]
        lines = [("p" if kind == "asserts" else kind, number) for kind, number in lines]
        return self.front + lines + self.rules() + self.back

    def answers(self, name):
        clauses = self.clauses()
        numbers = [number for kind, number in clauses if kind == name]
        is_tabled = name == "m" and any(kind == "tables" for kind, _ in clauses)
        return [max(numbers)] if is_tabled and numbers else numbers

    def retract(self, line):
        files = [self.loaded[name] for name, held in self.lines() if held == line]
        holders = [lines for lines in (self.front, *files, self.back) if line in lines]
        if holders:
            holders[0].remove(line)


class Session(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.disk, self.clock = Path(tempfile.mkdtemp()), {}, 10**9
        for name in KINDS:
            self.write(name, [])
        self.kb, self.plain = fraclog.KnowledgeBase(), PlainProgram(self.disk)

    def teardown(self):
        shutil.rmtree(self.folder)

    def write(self, name, lines):
        self.disk[name], self.clock = lines, self.clock + 5
        path = self.folder / f"{name}.pl"
        path.write_text("\n".join(TEXT_OF_LINE[kind].format(number) for kind, number in lines))
        os.utime(path, (self.clock, self.clock))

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
        self.plain.consult(name)

    @rule(edits=st.lists(EDITS, max_size=2))
    def edit_and_make(self, edits):
        for edit in edits:
            self.write(*edit)
        self.kb.make()
        self.plain.make(dict(edits))

    @rule(number=NUMBERS)
    def fail_to_load(self, number):
        text = f":- table m(min). p({number}). r(9) :- true. :- retractall(q(_)). :- [lib]. oops("
        (self.folder / "bad.pl").write_text(text)
        try:
            self.kb.consult(self.folder / "bad.pl")
        except fraclog.PrologSyntaxError:
            return
        raise AssertionError("it loaded")

    @rule(name=st.sampled_from("pqm"), number=NUMBERS, first=st.booleans())
    def add(self, name, number, first):
        assert self.kb.holds(f"assert{'a' if first else 'z'}({name}({number}))")
        if first:
            self.plain.front.insert(0, (name, number))
        else:
            self.plain.back.append((name, number))

    @rule(number=NUMBERS)
    def retract(self, number):
        assert self.kb.retract(f"q({number})") == (number in self.plain.answers("q"))
        self.plain.retract(("q", number))

    @rule()
    def fit(self):
        self.kb.fit("pack")

    @rule(by_pickle=st.booleans())
    def save_and_load(self, by_pickle):
        if by_pickle:
            self.kb = pickle.loads(pickle.dumps(self.kb))
        else:
            self.kb.save(self.folder / "model.npz")
            self.kb = fraclog.load(self.folder / "model.npz")
        self.plain = PlainProgram(self.disk, self.plain.clauses())

    @invariant()
    def answers_agree(self):
        for name in "pqrm":
            goal = f"catch({name}(X), error(existence_error(_, _), _), fail)"
            assert [answer["X"] for answer in self.kb.query(goal)] == self.plain.answers(name)


def test_any_session_agrees_with_a_plain_model():
    options = settings(
        max_examples=150 if os.environ.get("FRACLOG_LONG_TESTS") else 8,
        stateful_step_count=25,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    with warnings.catch_warnings(action="ignore", category=fraclog.FraclogWarning):
        run_state_machine_as_test(seed(0)(Session), settings=options)
