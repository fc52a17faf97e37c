"""Tables in and out. A table is a predicate, with a fact for each row and an argument per column.

    options.py   which files are tables, and how the user says to read them
    files.py     `read_table`: a reader for each suffix. A new file format goes here
    cells.py     a file's text as atoms and numbers
    rdf.py       N-Triples and Turtle
    frames.py    data frames, dicts of columns and rows
    objects.py   the term for each Python object in them
    facts.py     columns as the arrays that the store packs
    writing.py   answers as CSV

Each way in ends in `facts.py`, so that no term is made for any row.
"""
