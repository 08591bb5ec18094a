import pytest

from core import vault
from core.models import Secret
from relylab.errors import UserError
from tests.support.database import draft

pytestmark = pytest.mark.django_db


def test_a_secret_is_unreadable_without_the_sites_key(settings):
    study, other = draft(), draft(slug="other")
    vault.keep(study, "token", "old")
    vault.keep(study, "token", "s3cret-é")

    assert vault.reveal(study, "token") == "s3cret-é"
    assert "s3cret" not in Secret.objects.get().sealed
    with pytest.raises(UserError, match="No token is stored"):
        vault.reveal(other, "token")
    settings.SECRET_KEY = "another"
    with pytest.raises(UserError, match="Enter it again"):
        vault.reveal(study, "token")
