"""The engine plugins. The wheel carries them as `brainhost.engines`, for `brainhost install`."""
