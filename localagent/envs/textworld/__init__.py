"""The games that TextWorld makes, cooking among them. Start at world.py."""
