from tagloom.galleries.models import Image
from tagloom.projects.policy import Fetcher

# To work on an image, and to describe it.
fetch_image = Fetcher(Image.objects.select_related("project__revision"))
fetch_image_details = Fetcher(Image.objects.select_related("gallery", "picture"))
