from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from core.views import health

admin.site.index_title = "Home"

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("healthz", health, name="health"),
    path("", include("stimuli.urls")),
    path("", include("participants.urls")),
]
