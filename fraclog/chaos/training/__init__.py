"""From a sample to a trained network."""
