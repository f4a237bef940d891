"""The process that games connect to."""
