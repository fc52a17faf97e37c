"""Levy and Pollack's Infinite RAAM: clauses as discs on an attractor."""
