"""The clause store: loading, changing and undoing, and putting the discs together as a model."""
