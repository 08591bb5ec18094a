from django.http import FileResponse, Http404, HttpRequest
from django.views.decorators.http import require_safe

from core.headers import POLICY, STORED, written
from stimuli.images import CONTENT_TYPES
from stimuli.media import find_media

MEDIA_HEADERS = {
    "Cache-Control": "public, max-age=31536000, immutable",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Only images are stored. Should anything else ever be, it can run nothing, and has no origin.
    POLICY: written({**STORED, "sandbox": ""}),
    "Cross-Origin-Opener-Policy": "unsafe-none",  # with any other, a sandbox won't open in a tab
}


@require_safe
def media(request: HttpRequest, name: str) -> FileResponse:
    """An item's image, for anyone who knows its hash: participants have no session."""
    path = find_media(name)
    if path is None:
        raise Http404
    return FileResponse(
        path.open("rb"), content_type=CONTENT_TYPES[path.suffix], headers=MEDIA_HEADERS
    )
