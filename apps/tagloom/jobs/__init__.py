"""Background work on django-q2: state, progress and attempts."""
