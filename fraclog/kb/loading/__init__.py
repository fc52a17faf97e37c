"""Loading files into a knowledge base, and loading them again.

The knowledge base calls loader.py, and a program calls predicates.py. Either way consulter.py
starts a load (load.py), which visits sources in order (visits.py). One that cannot be replayed from
the ledger (ledger/) is read (host.py; data.py if it is not Prolog) into the program (program.py).
"""
