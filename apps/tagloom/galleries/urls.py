from django.urls import path

from tagloom.galleries import views
from tagloom.galleries.pictures import RENDITIONS

urlpatterns = [
    path(f"images/<int:image_id>/{name}.jpg", views.rendition, {"name": name})
    for name in RENDITIONS
]
