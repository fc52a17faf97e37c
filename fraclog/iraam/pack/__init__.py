"""`pack`: placing discs so that any program is held exactly. It is ours, not the paper's."""
