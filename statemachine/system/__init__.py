"""What the operating system must do for us: starting, finding and ending processes, and writing files."""
