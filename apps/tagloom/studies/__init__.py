"""Blind comparisons of ways to tag, on a project's own people."""
