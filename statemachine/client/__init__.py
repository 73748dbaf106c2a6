"""What a command does: put a request in the store, see that a runner is there, and follow the log."""
