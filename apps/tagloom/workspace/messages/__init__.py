"""What a desk does for each type of message. Importing this registers them all."""

from tagloom.workspace.messages import lookups, reviewing, sweeping, tagging

__all__ = ["lookups", "reviewing", "sweeping", "tagging"]
