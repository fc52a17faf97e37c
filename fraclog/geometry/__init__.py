"""The decoder, its attractor and inverse images. It knows no Prolog."""
