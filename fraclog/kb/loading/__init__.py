"""Loading files into a knowledge base, and loading them again.

The knowledge base calls loader.py, and a program calls predicates.py. Either way consulter.py
starts a `Load` (load.py), which reads sources (sources.py; data.py for those that are not Prolog)
into the program (program.py), and notes in the ledger (ledger/) what each one gave.
"""
