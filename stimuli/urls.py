from django.urls import path

from stimuli import views

urlpatterns = [
    path("media/<str:name>", views.media, name="media"),
]
