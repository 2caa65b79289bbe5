"""Polite, bounded downloads from hosts that we know nothing about."""
