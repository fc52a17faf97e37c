"""From a program's text to clauses and declarations, with its directives run on the way.

consult.py goes through one file. It hands each directive to directives.py and each clause to
definitions.py, and meets the store, the resolver and other files only through host.py.
"""
