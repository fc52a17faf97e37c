"""From a sample to the machine that best describes it. None of this is in the paper."""
