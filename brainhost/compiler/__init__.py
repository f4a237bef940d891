"""Lowers a library to a kernel program, which does not depend on any one world."""
