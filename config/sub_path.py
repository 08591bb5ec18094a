"""Serve the site under a sub-path, whether or not the proxy takes that off."""

from core.asgi import Application, Message, Receive, Send


def under(sub_path: str | None, application: Application) -> Application:
    """The application sees paths as if it were at the root. `FORCE_SCRIPT_NAME` puts it back."""
    if not sub_path:
        return application

    async def without_sub_path(scope: Message, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if path == sub_path or path.startswith(f"{sub_path}/"):
            scope = {**scope, "path": path.removeprefix(sub_path) or "/", "raw_path": None}
        await application(scope, receive, send)

    return without_sub_path
