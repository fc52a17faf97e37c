"""The clause store: answering goals from the discs, and changing them."""
