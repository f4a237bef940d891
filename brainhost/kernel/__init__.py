"""The typed wrapper of the C kernel. Nothing outside this package touches cffi."""
