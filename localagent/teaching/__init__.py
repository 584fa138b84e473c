"""From demonstrations to an adapter."""
