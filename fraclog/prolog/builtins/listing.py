"""Clauses laid out a goal to a line, after SWI-Prolog's listing/1."""

from fraclog.prolog.engine.control import GOAL_ARGUMENTS
from fraclog.prolog.syntax.characters import SYMBOLS, silhouette
from fraclog.prolog.syntax.literals import atom_text
from fraclog.prolog.syntax.operators import Operators
from fraclog.prolog.syntax.writer import letter_names, write_term
from fraclog.prolog.terms import NIL, Term, deref
from fraclog.prolog.terms.walks import Recursion, is_compound, trampoline, unroll

_WIDTH = 78
# Past this column a goal is written on one line, or the text would grow as depth squared.
_DEEPEST = 200
_BRANCHES = (";", "->", "*->")


def portray_clause(clause: Term, operators: Operators | None = None) -> str:
    """A clause's text, with its full stop and a newline."""
    layout = _Layout(clause, operators or Operators())
    layout.clause(deref(clause))
    text = "".join(layout.pieces)
    return text + (" .\n" if silhouette(text[-1]) in SYMBOLS else ".\n")


def _is_branch(goal: Term) -> bool:
    return type(goal) is tuple and len(goal) == 3 and goal[0] in _BRANCHES


def _is_control(goal: Term) -> bool:
    return _is_branch(goal) or is_compound(goal, ",", 2)


class _Layout:
    def __init__(self, clause: Term, operators: Operators) -> None:
        self.operators = operators
        self.names = letter_names(clause)
        self.pieces: list[str] = []
        self.put = self.pieces.append

    def text(self, term: Term, priority: int = 999) -> str:
        return write_term(
            term, self.operators, numbervars=True, priority=priority, names=self.names, spacing=True
        )

    def new_line(self, column: int, before: str = "") -> None:
        self.put(f"{before}\n{' ' * column}")

    def clause(self, clause: Term) -> None:
        if is_compound(clause, ":-", 2) and deref(clause[2]) == "true":
            self.put(self.text(clause[1], 1199))
        elif is_compound(clause, ":-", 2) or is_compound(clause, "-->", 2):
            self.new_line(4, f"{self.text(clause[1], 1199)} {clause[0]}")
            trampoline(self.body(clause[2], 4))
        elif is_compound(clause, ":-", 1):
            self.put(":- ")
            trampoline(self.body(clause[1], 3))
        else:
            self.put(self.text(clause, 1200))

    def body(self, goal: Term, column: int) -> Recursion:
        goal = deref(goal)
        if column > _DEEPEST:
            self.put(self.text(goal))
        elif is_compound(goal, ",", 2):
            yield self.body(goal[1], column)
            self.new_line(column, ",")
            yield self.body(goal[2], column)
        elif _is_branch(goal):
            self.put("(   ")
            yield self.branches(goal, column, 1200)
            self.new_line(column)
            self.put(")")
        elif is_compound(goal, "\\+", 1):
            self.put("\\+ ")
            yield self.enclosed(deref(goal[1]), column + 3, 900)
        else:
            yield self.call(goal, column)

    def branches(self, goal: Term, column: int, priority: int) -> Recursion:
        goal = deref(goal)
        own = (1100 if goal[0] == ";" else 1050) if _is_branch(goal) else None
        if own is None or own > priority:
            yield self.body(goal, column + 4)
            return
        yield self.branches(goal[1], column, own - 1)
        self.new_line(column)
        self.put(goal[0].ljust(4))
        yield self.branches(goal[2], column, own)

    def enclosed(self, goal: Term, column: int, priority: int) -> Recursion:
        """A goal that is an argument, where a conjunction needs brackets."""
        if is_compound(goal, ",", 2):
            self.put("( ")
            yield self.body(goal, column + 2)
            self.new_line(column)
            self.put(")")
        elif _is_branch(goal) or self.text(goal, priority) == self.text(goal):
            yield self.body(goal, column)
        else:
            self.put(self.text(goal, priority))

    def call(self, goal: Term, column: int) -> Recursion:
        """A goal on one line if it fits and holds no control construct, else an argument a line."""
        text = self.text(goal)
        opening = atom_text(goal[0]) + "(" if type(goal) is tuple else None
        if opening is None or not text.startswith(opening) or goal[0] in self.operators.uses:
            self.put(text)
            return
        goals = GOAL_ARGUMENTS.get((goal[0], len(goal) - 1), ())
        if column + len(text) <= _WIDTH and not any(_is_control(deref(goal[i])) for i in goals):
            self.put(text)
            return
        self.put(opening)
        column += len(opening)
        for place, argument in enumerate(map(deref, goal[1:]), 1):
            if place > 1:
                self.new_line(column, ",")
            if place in goals:
                yield self.enclosed(argument, column, 999)
            else:
                self.argument(argument, column)
        self.put(")")

    def argument(self, term: Term, column: int) -> None:
        text = self.text(term)
        items, tail = unroll(term)
        if items and tail is NIL and column + len(text) > _WIDTH:
            margin = "\n" + " " * column
            text = "[ " + f",{margin}  ".join(map(self.text, items)) + margin + "]"
        self.put(text)
