"""Plumbing: files, downloads, caches and processes. Nothing here knows of agents."""
