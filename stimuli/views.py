from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.views.decorators.http import require_safe

from stimuli.serving import reply_with


@require_safe
def media(request: HttpRequest, name: str) -> StreamingHttpResponse:
    if not (reply := reply_with(name, request.headers.get("Range", ""))):
        raise Http404
    chunks = [] if request.method == "HEAD" else reply.chunks
    return StreamingHttpResponse(chunks, status=reply.status, headers=reply.headers)
