"""Stochastic state machines: what they are, their long-run statistics, and their files."""
