"""Tables in, tables out. Knows nothing of clustering."""
