"""A log: the rows of all inputs, with what their columns mean."""
