from django.urls import path

from tagloom.projects.api import people, projects, tags

urlpatterns = [
    path("projects/", projects.Projects.as_view()),
    path("projects/<slug:slug>/", projects.OneProject.as_view()),
    path("projects/<slug:slug>/log/", projects.Log.as_view()),
    path("projects/<slug:slug>/members/", people.Members.as_view()),
    path("projects/<slug:slug>/invitations/", people.Invitations.as_view()),
    path("projects/<slug:slug>/invitations/<int:invitation_id>/", people.OneInvitation.as_view()),
    path("projects/<slug:slug>/tags/", tags.Tags.as_view()),
    path("projects/<slug:slug>/tags/<int:tag_id>/", tags.OneTag.as_view()),
    path("projects/<slug:slug>/tag-groups/", tags.Groups.as_view()),
    path("projects/<slug:slug>/tag-groups/<int:group_id>/", tags.OneGroup.as_view()),
]
