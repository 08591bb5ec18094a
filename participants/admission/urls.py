from django.urls import path

from participants.admission import views

urlpatterns = [
    path("r/<slug:token>/survey", views.to_survey, name="survey"),
    # The closing slash has the log redact what follows it.
    path("s/<slug:slug>/back/", views.from_survey, name="survey-return"),
]
