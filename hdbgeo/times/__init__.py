"""From columns of dates and times, as people write them, to moments."""
