from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from core import refusals
from core.history_pages import whole_history
from core.join_page import join
from core.views import health
from operations.views import metrics, site_health

admin.site.index_title = "Home"
handler403, handler404 = refusals.forbidden, refusals.not_found

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/history/", admin.site.admin_view(whole_history), name="history"),
    path("admin/health/", admin.site.admin_view(site_health), name="site-health"),
    path("admin/distortion/", include("stimuli.llm.distortion.pages")),
    # Django's "view on site" checks no permission, and would give away any run's own link.
    path("admin/r/<path:rest>", admin.site.admin_view(refusals.nothing_here)),
    path("admin/", admin.site.urls),
    path("join/<slug:key>/", join, name="join"),
    path("healthz", health, name="health"),
    path("metrics", metrics, name="metrics"),
    path("", include("stimuli.urls")),
    path("", include("participants.urls")),
]
