"""From files to `Points`. `points.read_points` is the way in; each format has a module."""
