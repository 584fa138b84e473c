"""The made-up games that the `textworld` adapter learns on. Start at course.py."""
