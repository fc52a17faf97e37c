"""Knowing what each source gave, so that loading it again gives what a fresh load would.

records.py is the ledger itself, and cursor.py the place in it at which a load stands. ownership.py
keeps the store in step with it, and staleness.py finds the files that an edit has put out of date.
"""
