"""Text games on TextWorld."""
