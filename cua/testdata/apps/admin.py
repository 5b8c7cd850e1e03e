"""Django's admin, with its users and groups, in one file.

Usage: admin.py DATABASE COMMAND..., where the command is one of manage.py's, or "serve PORT".
"""

import sys

import django
from django.conf import settings
from django.core import management

settings.configure(
    DEBUG=True,
    SECRET_KEY="only for tests",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[1]}},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    INSTALLED_APPS=[f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()

# These need the settings.
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]


def serve(port: str) -> None:
    management.call_command("migrate", verbosity=0)
    User.objects.create_superuser("admin", password="sesame")
    for number in range(12):
        User.objects.create_user(f"clerk{number:02}", email=f"clerk{number:02}@example.test", is_staff=number == 7)
    management.call_command("runserver", f"127.0.0.1:{port}", use_reloader=False)


if sys.argv[2] == "serve":
    serve(sys.argv[3])
else:
    management.execute_from_command_line(sys.argv[1:])
