from django.urls import path

from tagloom.dispatch.api import images, sweeps, tagging

urlpatterns = [
    path("projects/<slug:slug>/images/", images.Images.as_view()),
    path("images/<int:image_id>/", images.OneImage.as_view()),
    path("images/<int:image_id>/history/", images.History.as_view()),
    path("projects/<slug:slug>/next/", tagging.Next.as_view()),
    path("projects/<slug:slug>/submissions/", tagging.SubmitMany.as_view()),
    path("images/<int:image_id>/suggest/", tagging.Suggest.as_view()),
    path("images/<int:image_id>/preannotations/", tagging.Preannotations.as_view()),
    path("images/<int:image_id>/submit/", tagging.Submit.as_view()),
    path("images/<int:image_id>/skip/", tagging.Skip.as_view()),
    path("images/<int:image_id>/flag/", tagging.Flag.as_view()),
    path("projects/<slug:slug>/sweep/", sweeps.Claim.as_view()),
    path("projects/<slug:slug>/sweep/confirm/", sweeps.Confirm.as_view()),
]
