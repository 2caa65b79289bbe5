"""Releasing the corpus as a dataset."""
