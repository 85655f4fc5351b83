"""From clusters to stops: centres, footprints, snapping, and ids that last."""
