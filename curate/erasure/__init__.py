"""Erasing photos and subjects for good."""
