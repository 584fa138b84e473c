"""Questions and claims, over pages to search."""
