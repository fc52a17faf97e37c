"""Samples: observed symbols, in one recording or many.

files.py     a file or a text to recordings, by whichever layout it has
tokens.py    the layout of plain text: symbols between separators, or runs of characters
bins.py      real values to symbols, by quantiles
sample.py    any Python value to recordings, and those to the codes that learners take
words.py     the words of coded symbols, and the distance between two collections of them
"""
