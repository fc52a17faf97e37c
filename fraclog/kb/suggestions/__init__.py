"""A program's planes as users meet them: goals as text, and suggestions as Python values.

results     what the methods return
facts       a program's ground facts, read from its discs as rows for `fraclog.planes`
goals       a goal and its conditions, turned into searches
solving     a search's candidates, tested by the resolver
suggester   training, suggesting, comparing, evaluating and explaining
pictures    what a picture of a suggestion, or a map of the symbols, shows
"""
