"""Researchers and their clients."""

from django.contrib.auth.models import User
from django.test import Client

from core.accounts import make_researcher

PASSWORD = "a long pass phrase"


def researcher(name):
    """An account as an invitation or the admin makes it."""
    user = User.objects.create_user(name, password=PASSWORD)
    make_researcher(user)
    return user


def client_of(user):
    client = Client()
    client.force_login(user)
    return client
