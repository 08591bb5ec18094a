import pytest
from django.contrib.auth.models import Permission
from django.test import Client


@pytest.fixture(autouse=True)
def media_root(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("media")
    return settings.MEDIA_ROOT


@pytest.fixture(autouse=True)
def uploads(settings, tmp_path_factory):
    settings.HOME = tmp_path_factory.mktemp("home")
    return settings.HOME / "uploads"


@pytest.fixture(autouse=True)
def quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def staff(django_user_model):
    """Makes the client of a researcher with only these permissions."""

    def sign_in(*codenames):
        user = django_user_model.objects.create_user("-".join(codenames), is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def table_file(tmp_path):
    def write(*lines):
        path = tmp_path / "items.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write
