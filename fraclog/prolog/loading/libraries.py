"""The libraries that a program may import. Their predicates are there whether it does or not."""

_NAMES = """
aggregate ansi_term apply apply_macros arithmetic assoc backcomp between charsio csv ctypes date
dcg/basics dcg/high_order debug dif edinburgh error gensym heaps help listing lists main occurs
option ordsets pairs pio plunit pprint prolog_stack pure_input quintus random rbtrees readln
readutil solution_sequences sort statistics strings system tabling terms time ugraphs varnumbers
writef yall
"""

LIBRARIES = frozenset(_NAMES.split())
