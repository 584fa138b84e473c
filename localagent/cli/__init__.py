"""One file per command. Heavy imports stay inside functions, so that `--help` is instant."""
