"""The papers' figures and numbers, each made by a module's `run(folder)`."""
