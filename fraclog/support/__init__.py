"""What every package shares: errors, limits, files, text, arrays and compiled loops."""
