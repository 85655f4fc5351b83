"""From a table as it was read to latitudes and longitudes."""
