from django.urls import path

from tagloom.galleries import views
from tagloom.galleries.pictures import RENDITIONS

urlpatterns = [
    *(
        path(f"images/<int:image_id>/{name}.jpg", views.Rendition.as_view(), {"name": name})
        for name in RENDITIONS
    ),
    path("galleries/<int:gallery_id>/video.webm", views.Video.as_view()),
]
