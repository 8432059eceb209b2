from tagloom.galleries.models import Gallery, Image
from tagloom.projects.models import Role
from tagloom.projects.policy import Fetcher
from tagloom.users.apiview import Api

# To work on an image, and to describe it.
fetch_image = Fetcher(Image.objects.select_related("project__revision"))
fetch_image_details = Fetcher(Image.objects.select_related("gallery", "picture"))
fetch_image_even_if_deleted = Fetcher(Image.with_deleted.select_related("picture"))
fetch_gallery = Fetcher(Gallery.objects.all())


class ImageApi(Api):
    """A call under `images/ID/`."""

    needed = Role.ANNOTATOR
    fetch = fetch_image

    image: Image
    role: Role

    def admit(self, writing: bool) -> None:
        self.image, self.role = self.fetch(self.user, self.kwargs["image_id"], self.needed)
