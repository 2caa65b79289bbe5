"""Commands that run several stages."""
