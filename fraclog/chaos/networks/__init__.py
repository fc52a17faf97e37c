"""The recurrent network: its weights, its loops, its file, and its construction from a machine."""
