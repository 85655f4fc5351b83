"""`hdbgeo stops`: from a log of any kind to its stops, and the tables about them."""
