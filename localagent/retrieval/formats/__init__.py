"""One reader for each format. `retrieval/sources.py` picks among them."""
