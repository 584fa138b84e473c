"""The `cooking` adapter's own notes and teacher, which know about recipes and nothing else."""
