"""Library predicates that take a nonterminal or a lambda find a module's private ones."""

import fraclog


def test_a_module_may_pass_its_private_predicates():
    kb = fraclog.loads("""
        :- module(bits, [bits/2]).
        :- use_module(library(dcg/high_order)).
        bit(0) --> [o].
        bit(1) --> [i].
        gap --> [-].
        first([X|_], X).
        bits(Tokens, First) :-
            phrase((optional(gap, []), sequence(bit, gap, Bits)), Tokens),
            call({}/first, Bits, First).
    """)
    assert kb.once("bits([-, i, -, o], X)") == {"X": 1}
