"""The library is read a section at a time, so each must be whole in itself."""

from fraclog.prolog import library
from fraclog.prolog.builtins import BUILTINS
from fraclog.prolog.engine.control import GOAL_ARGUMENTS, goals_of
from fraclog.prolog.library.index import clauses_in, library_index
from fraclog.prolog.terms import Ref, key_of


def test_each_section_of_the_library_stands_alone():
    defined = set(BUILTINS)
    for text in {offer.section for offer in library_index().values()}:
        clauses = list(clauses_in(text))
        own = {key_of(head) for head, _, _ in clauses}
        assert own >= {key for key, offer in library_index().items() if offer.section == text}
        assert not own & defined
        defined |= own
        goals = [goal for _, body, _ in clauses for goal in goals_of(body)]
        for goal in goals:
            for place in GOAL_ARGUMENTS.get(key_of(goal), ()):
                goals += goals_of(goal[place])
            assert type(goal) is Ref or key_of(goal) in own or library.offers(key_of(goal))
