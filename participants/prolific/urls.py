from django.urls import path

from participants.prolific import views

urlpatterns = [path("hooks/prolific/<slug:key>/", views.hook, name="prolific-hook")]
