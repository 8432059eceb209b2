"""Settings, from the environment. docs/deployment.md lists the variables."""

import os
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from tagloom.site.home import bundled_folder, data_folder, secret_key
from tagloom.site.sqlite.base import CHECKPOINT_BYTES

HOME = data_folder()
FRONTEND = bundled_folder("frontend")
FIXTURES = bundled_folder("fixtures")

SECRET_KEY = os.environ.get("TAGLOOM_SECRET_KEY") or secret_key(HOME)
DEBUG = False

# The address that people type, where it is not this machine's own.
PUBLIC_URL = os.environ.get("TAGLOOM_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")

# Cookies ignore ports, so the default names would clash with any other Django site on the host.
SESSION_COOKIE_NAME = "tagloom_session"
CSRF_COOKIE_NAME = "tagloom_csrf"

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_q",
    "tagloom.users",
    "tagloom.projects",
    "tagloom.jobs",
    "tagloom.galleries",
    "tagloom.annotations",
    "tagloom.suggestions",
    "tagloom.dispatch",
    "tagloom.workspace",
    "tagloom.exchange",
    "tagloom.console",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "tagloom.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [FRONTEND / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

SQLITE: dict[str, Any] = {
    "ENGINE": "tagloom.site.sqlite",
    "NAME": HOME / "tagloom.sqlite3",
    "CONN_MAX_AGE": None,
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
        "init_command": f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            PRAGMA wal_autocheckpoint = 0;
            PRAGMA journal_size_limit = {CHECKPOINT_BYTES // 2};
        """,
    },
}
DATABASES: dict[str, Any] = {"default": SQLITE}
if url := os.environ.get("DATABASE_URL"):
    # Requests run on a fixed number of threads, so keeping connections cannot exhaust PostgreSQL.
    named = dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True)
    DATABASES["default"] = SQLITE | {"NAME": named["NAME"]} if url.startswith("sqlite") else named
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES = {
    "default": {
        "BACKEND": "tagloom.site.storage.DurableStorage",
        "OPTIONS": {"location": HOME / "files", "allow_overwrite": True},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "static/"
STATICFILES_DIRS = [FRONTEND / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "users.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"

LANGUAGE_CODE = os.environ.get("TAGLOOM_LANGUAGE", "en")
LOCALE_PATHS = [FRONTEND / "locale", HOME / "locale"]
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "tagloom.users.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["tagloom.site.rest.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["tagloom.site.rest.JsonRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "tagloom.site.rest.AlwaysJson",
    "EXCEPTION_HANDLER": "tagloom.site.rest.error_response",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

# A django-q2 task only tells a worker to look at the job table, so losing or repeating one is
# harmless. Claims, attempts and recovery live in the job row.
Q_CLUSTER: dict[str, Any] = {
    "name": "tagloom",
    "orm": "default",
    "workers": 3,
    "queue_limit": 1,
    "timeout": 30 * 24 * 3600,
    "retry": 60 * 24 * 3600,
    "ack_failures": True,
    "save_limit": -1,
    "scheduler": False,
    "log_level": "WARNING",
}

ALLOW_PRIVATE_ADDRESSES = os.environ.get("TAGLOOM_ALLOW_PRIVATE_ADDRESSES") == "1"

ENCODER_FOLDER = os.environ.get("TAGLOOM_ENCODER_FOLDER", "")
ENCODER_PROVIDERS = os.environ.get("TAGLOOM_ONNX_PROVIDERS", "CPUExecutionProvider").split(",")

UNFOLD = {
    "SITE_TITLE": "Tagloom",
    "SITE_HEADER": "Tagloom",
    "SITE_SYMBOL": "sell",
    "SHOW_HISTORY": False,
    "SITE_FAVICONS": [{"rel": "icon", "href": f"/{STATIC_URL}tagloom/icon.svg"}],
    "STYLES": [f"/{STATIC_URL}tagloom/css/console.css"],
    "COLORS": {
        "primary": {
            str(shade): f"oklch({lightness}% {chroma} 190)"
            for shade, lightness, chroma in [
                (50, 98, 0.014),
                (100, 95, 0.05),
                (200, 91, 0.09),
                (300, 85, 0.12),
                (400, 77, 0.13),
                (500, 68, 0.12),
                (600, 52, 0.09),
                (700, 46, 0.08),
                (800, 40, 0.07),
                (900, 35, 0.06),
                (950, 27, 0.045),
            ]
        }
    },
    "SIDEBAR": {"navigation": "tagloom.console.navigation.sidebar"},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Refused requests are logged with their address, and invitation links hold a secret.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
