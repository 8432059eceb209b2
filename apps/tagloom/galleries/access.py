from tagloom.galleries.models import Image
from tagloom.projects import policy
from tagloom.projects.models import Role
from tagloom.users.models import User


def fetch_image(user: User, image_id: int) -> tuple[Image, Role]:
    """An image that the user may see, with its project and that project's revision."""
    return policy.fetch(user, Image.objects.filter(pk=image_id).select_related("project__revision"))
