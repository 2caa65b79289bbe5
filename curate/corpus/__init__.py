"""The corpus itself: which faces are kept, their labels, and their sides of the split."""
