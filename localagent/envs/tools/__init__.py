"""A person's own tools, and the built-in ones, as an environment. Start at toolbox.py."""
