"""Prolog held as discs on the fractal attractor of a twelve-weight neural decoder."""
