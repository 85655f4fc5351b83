"""Arrow tables whose values pass from one format to another unchanged."""
