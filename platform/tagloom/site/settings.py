"""Settings, from the environment. docs/deployment.md lists the variables."""

import sys
from typing import Any
from urllib.parse import urlsplit

from tagloom.site import environment as env
from tagloom.site.home import bundled_folder, data_folder, secret_key
from tagloom.site.sqlite.base import CHECKPOINT_BYTES
from tagloom.site.theme import unfold_settings

HOME = data_folder()
FRONTEND = bundled_folder("frontend")
FIXTURES = bundled_folder("fixtures")

SECRET_KEY = env.secret("TAGLOOM_SECRET_KEY", 50) or secret_key(HOME)
DEBUG = False

# The address that people type, where it is not this machine's own.
PUBLIC_URL = env.address("TAGLOOM_URL", "https", "http").rstrip("/")
_public = urlsplit(PUBLIC_URL)
URL_PREFIX = _public.path
PUBLIC_ORIGIN = PUBLIC_URL.removesuffix(URL_PREFIX)
FORCE_SCRIPT_NAME = URL_PREFIX or None
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_ORIGIN] if PUBLIC_URL else []
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
env.check_proxies()
# Whether HSTS binds sub-domains, and for good, is for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{URL_PREFIX}/"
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
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "tagloom.users",
    "tagloom.projects",
    "tagloom.jobs",
    "tagloom.galleries",
    "tagloom.annotations",
    "tagloom.quality",
    "tagloom.suggestions",
    "tagloom.studies",
    "tagloom.dispatch",
    "tagloom.curation",
    "tagloom.workspace",
    "tagloom.exchange",
    "tagloom.webhooks",
    "tagloom.console",
]
MIDDLEWARE = [
    "tagloom.site.middleware.probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "tagloom.site.middleware.content_security_policy",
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
            PRAGMA journal_size_limit = {CHECKPOINT_BYTES};
        """,
    },
}
DATABASES: dict[str, Any] = {"default": SQLITE}
if _named := env.database():
    # Requests run on a fixed number of threads, so keeping connections cannot exhaust PostgreSQL.
    _lasting = _named | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
    DATABASES["default"] = (
        SQLITE | {"NAME": _named["NAME"]} if "sqlite" in _named["ENGINE"] else _lasting
    )
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.address("REDIS_URL", "redis", "rediss", "unix")

STORAGES: dict[str, Any] = {
    "default": {
        "BACKEND": "tagloom.site.storage.DurableStorage",
        "OPTIONS": {"location": HOME / "files", "allow_overwrite": True},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.text("TAGLOOM_S3_BUCKET"):
    env.needs("TAGLOOM_S3_BUCKET", "TAGLOOM_SECRET_KEY", because="all machines must share one key")
    _name, _, _folder = _bucket.removeprefix("s3://").partition("/")
    STORAGES["default"] = {
        "BACKEND": "tagloom.site.s3.BucketStorage",
        "OPTIONS": {"bucket_name": _name, "location": _folder},
    }
IMPORT_PREFIXES = env.import_prefixes()
DATA_UPLOAD_MAX_NUMBER_FILES = 200
STATIC_URL = f"{URL_PREFIX}/static/"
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

_mail = env.mail()
env.needs("EMAIL_URL", "TAGLOOM_URL", "TAGLOOM_MAIL_FROM", because="mails hold links, and a sender")
vars().update(_mail)
CAN_MAIL = bool(_mail)
DEFAULT_FROM_EMAIL = env.text("TAGLOOM_MAIL_FROM")
EMAIL_TIMEOUT = 10

OIDC_NAME = ""
if _issuer := env.issuer():
    env.needs(
        "TAGLOOM_OIDC_ISSUER",
        "TAGLOOM_OIDC_CLIENT_ID",
        "TAGLOOM_OIDC_SECRET",
        because="the provider asks for them",
    )
    OIDC_NAME = env.text("TAGLOOM_OIDC_NAME", urlsplit(_issuer).hostname or "")
    INSTALLED_APPS += [
        f"allauth{part}"
        for part in ("", ".account", ".socialaccount", ".socialaccount.providers.openid_connect")
    ]
    MIDDLEWARE.append("allauth.account.middleware.AccountMiddleware")
    SOCIALACCOUNT_ONLY = True
    ACCOUNT_EMAIL_VERIFICATION = "none"
    ACCOUNT_UNIQUE_EMAIL = False  # an address proves nothing here, so it never joins two accounts
    _provider = {
        "provider_id": "sso",
        "name": OIDC_NAME,
        "client_id": env.text("TAGLOOM_OIDC_CLIENT_ID"),
        "secret": env.text("TAGLOOM_OIDC_SECRET"),
        "settings": {"server_url": _issuer, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

METRICS_TOKEN = env.secret("TAGLOOM_METRICS_TOKEN", 16)
if METRICS_TOKEN:
    MIDDLEWARE.insert(1, "tagloom.site.metrics.time_requests")

LOCALE_PATHS = [FRONTEND / "locale", HOME / "locale"]
LANGUAGE_CODE = env.language(LOCALE_PATHS)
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
    "DEFAULT_METADATA_CLASS": None,  # the schema describes the calls, and OPTIONS answers 405
    "DEFAULT_PAGINATION_CLASS": "tagloom.site.rest.Pages",
    "DEFAULT_SCHEMA_CLASS": "tagloom.site.openapi.Schema",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Tagloom",
    "VERSION": "1",
    "DESCRIPTION": "Crowd tagging of images, with suggestions that learn from every answer.",
    "SERVERS": [{"url": URL_PREFIX}] if URL_PREFIX else [],
    "COMPONENT_SPLIT_REQUEST": True,
    "AUTHENTICATION_WHITELIST": ["tagloom.users.authentication.BearerAuthentication"],
    "POSTPROCESSING_HOOKS": ["tagloom.site.openapi.add_errors"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": f"{STATIC_URL}tagloom/icon.svg",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "docExpansion": "none"},
}

# A django-q2 task only tells a worker to look at the job table, so losing or repeating one is
# harmless. Claims, attempts and recovery live in the job row.
Q_CLUSTER: dict[str, Any] = {
    "name": "tagloom",
    "orm": "default",
    "workers": 4,
    "queue_limit": 1,
    "timeout": 30 * 24 * 3600,
    "retry": 60 * 24 * 3600,
    "ack_failures": True,
    "save_limit": -1,
    "scheduler": False,
    "log_level": "WARNING",
}

ALLOW_PRIVATE_ADDRESSES = env.choice("TAGLOOM_ALLOW_PRIVATE_ADDRESSES", "0", "1") == "1"

ENCODER_FOLDER = env.text("TAGLOOM_ENCODER_FOLDER")
ENCODER_PROVIDERS = env.providers()

UNFOLD = unfold_settings(URL_PREFIX)

_log_formats = ("text", "json") if sys.stderr.isatty() else ("json", "text")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "own": {
            "()": f"tagloom.site.logs.{env.choice('TAGLOOM_LOG_FORMAT', *_log_formats).title()}"
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "own"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Refused requests are logged with their address, and invitation links hold a secret.
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django-q": {"handlers": ["stderr"], "propagate": False},
    },
}
