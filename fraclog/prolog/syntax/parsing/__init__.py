"""From the text of one clause to its term, by grammars/prolog.lark.

scanner.py cuts the tokens, parser.py matches the brackets, precedence.py ranks the operators,
template.py keeps their work for clauses of the same form, and diagnosis.py explains an error.
"""
