"""Looking into a network: its dynamics, its attractor, and how close it is to a target."""
