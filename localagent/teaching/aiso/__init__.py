"""Teaching AISO, from questions with gold evidence. Start at course.py."""
