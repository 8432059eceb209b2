from django.dispatch import Signal

# With `project_id`, on commit.
project_changed = Signal()
vocabulary_changed = Signal()
revision_moved = Signal()

# With `project_id`, inside the transaction, so that the job that follows cannot be lost.
# `tag_ids` or `user_id` narrow it to the images with answers on those tags, or by that person.
results_outdated = Signal()
