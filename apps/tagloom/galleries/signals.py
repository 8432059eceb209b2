from django.dispatch import Signal

# With `project_id`.
images_added = Signal()
