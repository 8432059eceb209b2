"""Answers, submissions and the resulting tags."""
