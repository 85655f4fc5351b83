"""The algorithms: arrays in, arrays out. No files, tables or options."""
