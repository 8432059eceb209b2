from django.dispatch import Signal

# With `project_id`, and the `tag_ids` that are now present on a changed image.
results_changed = Signal()
