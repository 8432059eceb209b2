from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from tagloom.users import views

change_password = auth.PasswordChangeView.as_view(
    template_name="users/password.html", success_url=reverse_lazy("account")
)

urlpatterns = [
    path("sign-in/", auth.LoginView.as_view(template_name="users/sign_in.html"), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("setup/<str:secret>/", views.setup, name="setup"),
    path("account/", views.account, name="account"),
    path("account/password/", change_password, name="password"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
