"""ALFWorld's household games. Start at world.py."""
