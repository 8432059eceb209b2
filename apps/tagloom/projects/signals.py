from django.dispatch import Signal

# With `project_id`.
project_changed = Signal()
vocabulary_changed = Signal()
