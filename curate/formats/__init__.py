"""The forms in which sets are published, each read into plain rows of text."""
