"""llama.cpp: models on disk, chat templates and constrained decoding."""
