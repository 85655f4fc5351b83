"""From a `Layer` to bytes. `layers.write_layers` is the way in; each format has a module."""
