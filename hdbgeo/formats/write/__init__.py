"""From a `Layer` to bytes. `layers.write_layer` is the way in; each format has a module."""
