from django.contrib.auth.backends import ModelBackend


class TwoFactorRequired(ModelBackend):
    """Django's backend under another name, for a site that requires two-factor sign-in.

    A session names its backend, and counts only while the settings do too. So none that began
    before the requirement opens any page or socket, and no request needs a further check.
    """
