"""The background process that drives every session of a home, and alone changes their state."""
