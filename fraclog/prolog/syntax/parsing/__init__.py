"""From the text of one clause to its term, by grammars/prolog.lark.

scanner.py cuts the tokens, parser.py matches the brackets, precedence.py ranks the operators, and
diagnosis.py explains what went wrong.
"""
