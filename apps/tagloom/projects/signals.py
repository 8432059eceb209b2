from django.dispatch import Signal

# With `project_id`, on commit.
project_changed = Signal()
vocabulary_changed = Signal()
revision_moved = Signal()

# With `project_id`, inside the transaction, so that the job that follows cannot be lost.
results_outdated = Signal()
