"""From the fixes of moving vehicles to their stays, and from those to stops."""
