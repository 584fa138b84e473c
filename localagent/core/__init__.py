"""The seams that every other package meets through."""
