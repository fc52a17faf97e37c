"""Clauses laid out a goal to a line, after SWI-Prolog's listing/1."""

from fraclog.prolog.engine.control import GOAL_ARGUMENTS
from fraclog.prolog.syntax.characters import SYMBOLS, ascii_classes
from fraclog.prolog.syntax.literals import atom_text
from fraclog.prolog.syntax.operators import Operators
from fraclog.prolog.syntax.writer import letter_names, write_term
from fraclog.prolog.terms import NIL, Ref, Term, deref
from fraclog.prolog.terms.walks import Recursion, is_compound, trampoline, unroll

_WIDTH = 78
# Past this column a goal is written on one line, or the text would grow as depth squared.
_DEEPEST = 200
_BRANCH_PRIORITIES = {";": 1100, "->": 1050, "*->": 1050}


def portray_clause(
    clause: Term, operators: Operators | None = None, names: dict[Ref, str] | None = None
) -> str:
    """A clause's text, with its full stop and a newline.

    Args:
        clause: A fact, rule, grammar rule or directive.
        operators: The program's operators, if it has more than the standard ones.
        names: The names of its variables. They are A, B, C unless this has all that occur twice.
    """
    layout = _Layout(operators or Operators(), _variable_names(clause, names or {}))
    layout.clause(deref(clause))
    text = "".join(layout.pieces)
    # A full stop straight after a symbol would be read as part of it.
    return text + (" .\n" if ascii_classes(text[-1]) in SYMBOLS else ".\n")


def _variable_names(clause: Term, given: dict[Ref, str]) -> dict[Ref, str]:
    letters = letter_names(clause)
    is_enough = all(variable in given for variable, name in letters.items() if name != "_")
    return letters | given if is_enough else letters


def _is_branch(goal: Term) -> bool:
    return type(goal) is tuple and len(goal) == 3 and goal[0] in _BRANCH_PRIORITIES


def _is_control(goal: Term) -> bool:
    return _is_branch(goal) or is_compound(goal, ",", 2)


class _Layout:
    """Writes one clause. Bodies may nest deeply, so the methods that recurse are generators."""

    def __init__(self, operators: Operators, names: dict[Ref, str]) -> None:
        self.operators = operators
        self.names = names
        self.pieces: list[str] = []
        self.write = self.pieces.append

    def text(self, term: Term, priority: int = 999) -> str:
        """A term on one line, in brackets if its operator binds more loosely than `priority`."""
        return write_term(
            term, self.operators, numbervars=True, priority=priority, names=self.names, spacing=True
        )

    def new_line(self, column: int, before: str = "") -> None:
        """End the line with `before`, and indent the next to the column."""
        self.write(f"{before}\n{' ' * column}")

    def clause(self, clause: Term) -> None:
        """Write a whole clause, but for its full stop."""
        if is_compound(clause, ":-", 2) and deref(clause[2]) == "true":
            self.write(self.text(clause[1], 1199))
        elif any(is_compound(clause, neck, 2) for neck in (":-", "-->", "=>")):
            self.new_line(4, f"{self.text(clause[1], 1199)} {clause[0]}")
            trampoline(self.body(clause[2], 4))
        elif is_compound(clause, ":-", 1):
            self.write(":- ")
            trampoline(self.body(clause[1], 3))
        else:
            self.write(self.text(clause, 1200))

    def body(self, goal: Term, column: int) -> Recursion:
        """Write goals one under another, starting at the column."""
        goal = deref(goal)
        if column > _DEEPEST:
            self.write(self.text(goal))
        elif is_compound(goal, ",", 2):
            yield self.body(goal[1], column)
            self.new_line(column, ",")
            yield self.body(goal[2], column)
        elif _is_branch(goal):
            self.write("(   ")
            yield self.branches(goal, column, 1200)
            self.new_line(column)
            self.write(")")
        elif is_compound(goal, "\\+", 1):
            self.write("\\+ ")
            yield self.enclosed(deref(goal[1]), column + 3, 900)
        else:
            yield self.call(goal, column)

    def branches(self, goal: Term, column: int, priority: int) -> Recursion:
        """Write the inside of an if-then-else or a disjunction, its operators in the column."""
        goal = deref(goal)
        if not _is_branch(goal) or _BRANCH_PRIORITIES[goal[0]] > priority:
            yield self.body(goal, column + 4)
            return
        operator, left, right = goal
        yield self.branches(left, column, _BRANCH_PRIORITIES[operator] - 1)
        self.new_line(column)
        self.write(operator.ljust(4))
        yield self.branches(right, column, _BRANCH_PRIORITIES[operator])

    def enclosed(self, goal: Term, column: int, priority: int) -> Recursion:
        """A goal that is an argument, where a conjunction needs brackets."""
        if is_compound(goal, ",", 2):
            self.write("( ")
            yield self.body(goal, column + 2)
            self.new_line(column)
            self.write(")")
        elif _is_branch(goal) or self.text(goal, priority) == self.text(goal):
            yield self.body(goal, column)
        else:
            self.write(self.text(goal, priority))

    def call(self, goal: Term, column: int) -> Recursion:
        """A goal on one line if it fits and holds no control construct, else an argument a line."""
        text = self.text(goal)
        opening = atom_text(goal[0]) + "(" if type(goal) is tuple else None
        if opening is None or not text.startswith(opening) or goal[0] in self.operators.uses:
            self.write(text)
            return
        goal_places = GOAL_ARGUMENTS.get((goal[0], len(goal) - 1), ())
        holds_control = any(_is_control(deref(goal[place])) for place in goal_places)
        if column + len(text) <= _WIDTH and not holds_control:
            self.write(text)
            return
        self.write(opening)
        column += len(opening)
        for place, argument in enumerate(map(deref, goal[1:]), 1):
            if place > 1:
                self.new_line(column, ",")
            if place in goal_places:
                yield self.enclosed(argument, column, 999)
            else:
                self.argument(argument, column)
        self.write(")")

    def argument(self, term: Term, column: int) -> None:
        """Write an argument on one line or, if it is a list that does not fit, an item a line."""
        text = self.text(term)
        items, tail = unroll(term)
        if items and tail is NIL and column + len(text) > _WIDTH:
            margin = "\n" + " " * column
            text = "[ " + f",{margin}  ".join(map(self.text, items)) + margin + "]"
        self.write(text)
