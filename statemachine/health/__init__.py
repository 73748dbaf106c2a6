"""Getting a home ready for use: signing in, and checking the set-up."""
