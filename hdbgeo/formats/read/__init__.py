"""From bytes to `RawTable`s. `inputs.read_piece` is the way in; each format has a module."""
