"""From a dump to pages, from pages to an index, and search."""
