from django.urls import path

from participants.rights import views

urlpatterns = [
    path("r/<slug:token>/consent", views.consent_copy, name="consent-copy"),
    path("r/<slug:token>/withdraw", views.withdraw_by_link, name="withdraw-by-link"),
    path("withdraw/", views.withdraw_by_receipt, name="withdraw"),
]
