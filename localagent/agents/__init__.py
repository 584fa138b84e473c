"""The loop, the prompt, the policies and the strategies."""
