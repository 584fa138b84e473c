"""Counting and adding up over the rows of an indexed table."""
