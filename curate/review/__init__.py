"""Asking annotators about the corpus, through Label Studio."""
