"""What Python users call. The command line calls the same."""
