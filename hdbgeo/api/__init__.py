"""What Python users call. Each is a thin shell around the pipeline."""
