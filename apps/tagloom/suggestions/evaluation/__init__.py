"""Measure the methods on a project's own finished images, some of which are held out."""
