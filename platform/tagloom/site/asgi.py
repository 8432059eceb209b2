"""The web process: pages and the API through WSGI, the workspace's socket through Channels."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.wsgi import get_wsgi_application

from tagloom.site.gateway import Gateway

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagloom.site.settings")

# Django's views are synchronous, and its WSGI handler serves them at half the cost of its ASGI one.
http = Gateway(get_wsgi_application())

from tagloom.workspace.urls import sockets  # noqa: E402  (needs the apps to be loaded)

application = ProtocolTypeRouter({"http": http, "websocket": CookieMiddleware(URLRouter(sockets))})
