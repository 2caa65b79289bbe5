"""Copies of one photograph: hashes nominate them, and a pixel check decides."""
