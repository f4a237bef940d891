"""Game AI that lives outside the engine. The names below are the whole public API."""

from brainhost.behaviours.columns import Columns
from brainhost.client import Changes, Client, Notice, Run
from brainhost.errors import RequestError
from brainhost.game import Game
from brainhost.library.checked import Library
from brainhost.library.diagnostics import LibraryError
from brainhost.library.loader import load
from brainhost.library.plugins import input
from brainhost.limits import Limits

__all__ = [
    "Changes",
    "Client",
    "Columns",
    "Game",
    "Library",
    "LibraryError",
    "Limits",
    "Notice",
    "RequestError",
    "Run",
    "input",
    "load",
]
