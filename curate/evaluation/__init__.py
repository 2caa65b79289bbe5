"""Measuring matchers on a protocol, and keeping a record of each run."""
