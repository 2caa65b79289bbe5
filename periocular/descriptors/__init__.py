"""Pure functions from a crop to a vector."""
