"""Open the admin's WebSockets in the test process, through the real routes and Channels."""

from contextlib import asynccontextmanager

from asgiref.testing import ApplicationCommunicator

from config.sockets import application

PATIENCE_SECONDS = 60


def monitor_path(study):
    return f"/admin/experiments/study/{study.pk}/monitor/socket/"


class Socket(ApplicationCommunicator):
    """Channels' own communicator can't be imported without Daphne."""

    async def next(self):
        return await self.receive_output(PATIENCE_SECONDS)

    async def until(self, text):
        """The next message that holds the text."""
        while text not in (message := (await self.next())["text"]):
            pass
        return message


@asynccontextmanager
async def socket_to(path, client, *, origin="http://testserver", query=""):
    """Opens with the test client's cookies. The first message says if it was accepted."""
    cookies = "; ".join(f"{name}={each.value}" for name, each in client.cookies.items())
    headers = {"host": "testserver", "origin": origin, "cookie": cookies}
    scope = {
        "type": "websocket",
        "path": path,
        "query_string": query.encode(),
        "headers": [(name.encode(), value.encode()) for name, value in headers.items() if value],
    }
    socket = Socket(application, scope)
    await socket.send_input({"type": "websocket.connect"})
    try:
        yield socket
    finally:
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(PATIENCE_SECONDS)
