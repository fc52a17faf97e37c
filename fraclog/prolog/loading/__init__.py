"""From the terms of a file to a program: clauses, grammar rules and directives."""
