"""Galleries, images and their renditions."""
