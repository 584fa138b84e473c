"""Worlds to act in. Each is an `Environment`."""
