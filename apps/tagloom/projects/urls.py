from django.urls import path

from tagloom.projects import views

urlpatterns = [
    path("join/<str:secret>/", views.join, name="join"),
    path("resume/<str:secret>/", views.resume, name="resume"),
]
