"""The trees that a model holds, found by geometry and each remembered by one point."""
