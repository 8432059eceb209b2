from django.dispatch import Signal

# With the project's `revision`, and the `tag_ids` that are now present on a changed image.
results_changed = Signal()
# With the project's `revision` and `image_ids`.
images_finished = Signal()
images_reopened = Signal()
# With the project's `revision`, and the `submission` that a person has just made or changed.
work_submitted = Signal()
