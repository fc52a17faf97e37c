"""Loading files into a knowledge base, and loading them again.

loader.py is what the knowledge base calls. Each call is one `Load` (load.py), which reads sources
(sources.py, models.py) and notes in the ledger (ledger.py) what each one gave.
"""
