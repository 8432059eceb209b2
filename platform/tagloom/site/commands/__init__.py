"""The sub-commands of `tagloom`. They are imported once Django is loaded."""
