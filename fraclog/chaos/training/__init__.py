"""The paper's way from a sample to a trained network: back-propagation through time."""
