"""The product's own settings, in a throwaway home that commands started by tests share."""

import atexit
import os
import shutil
import tempfile

os.environ["TAGLOOM_HOME"] = tempfile.mkdtemp(prefix="tagloom-test-")
os.environ["TAGLOOM_ENCODER_FOLDER"] = os.environ["TAGLOOM_HOME"] + "/tiny-siglip"
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the test's thread
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
atexit.register(shutil.rmtree, os.environ["TAGLOOM_HOME"], ignore_errors=True)

from tagloom.site.settings import *  # noqa: E402, F403
from tagloom.site.settings import DATABASES, HOME, SQLITE  # noqa: E402

if DATABASES["default"]["ENGINE"] == SQLITE["ENGINE"]:
    # A real file, as in production, and not Django's database in memory.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}

PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
