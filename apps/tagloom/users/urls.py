from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from tagloom.users import views

set_password = auth.PasswordResetConfirmView.as_view(
    template_name="users/reset.html",
    success_url=reverse_lazy("home"),
    post_reset_login=True,
    post_reset_login_backend=views.BACKEND,
)

urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("setup/<str:secret>/", views.setup, name="setup"),
    path("forgot/", views.Forgot.as_view(), name="forgot"),
    path("reset/<uidb64>/<token>/", set_password, name="password_reset_confirm"),
    path("account/", views.account, name="account"),
    path("account/password/", views.ChangePassword.as_view(), name="password"),
    path("account/email/", views.change_email, name="email"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
