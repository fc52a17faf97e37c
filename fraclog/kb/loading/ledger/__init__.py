"""Knowing what each source gave, so that loading it again gives what a fresh load would.

To reload is to load everything afresh, in the first order. What makes that cheap is that a source
whose text and inputs are the same is *replayed* from its record, and not read.

records.py says what is recorded, and timeline.py what program a row of records makes. cursor.py
records a source as it is read, with reach.py finding the inputs of its goals, and staleness.py says
whether a record still holds. shelf.py brings the store into line, for a goal or at the end.
"""
