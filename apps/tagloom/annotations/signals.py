from django.dispatch import Signal

# With `project_id`, and the `tag_ids` that are now present on a changed image.
results_changed = Signal()
# With `project_id` and `image_ids`.
images_finished = Signal()
# With `project_id`, and the `submission` that a person has just made or changed.
work_submitted = Signal()
