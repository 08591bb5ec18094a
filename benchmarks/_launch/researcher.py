"""A researcher who keeps the monitor open, and downloads one export after another."""

import httpx
from websockets.asyncio.client import connect


class Researcher:
    def __init__(self, port: int) -> None:
        self.host = f"127.0.0.1:{port}"
        self.http = httpx.AsyncClient(base_url=f"http://{self.host}", trust_env=False, timeout=60)
        self.boards = self.exports = self.exported_bytes = 0

    async def sign_in(self, password: str) -> None:
        await self.http.get("/admin/login/")
        form = {"username": "admin", "password": password}
        form["csrfmiddlewaretoken"] = self.http.cookies["csrftoken"]
        await self.http.post("/admin/login/", data=form)

    async def watch(self, study: int) -> None:
        address = f"ws://{self.host}/admin/experiments/study/{study}/monitor/socket/"
        headers = {
            "Origin": f"http://{self.host}",
            "Cookie": f"sessionid={self.http.cookies['sessionid']}",
        }
        async with connect(address, additional_headers=headers, proxy=None) as socket:
            async for board in socket:
                self.boards += bool(board)
        raise RuntimeError("The monitor's socket was closed.")

    async def export(self, study: int) -> None:
        """From the admin, so that it is the web process that does the work."""
        path = f"/admin/experiments/study/{study}/export/?table=trials&source=live&format=csv"
        while True:
            async with self.http.stream("GET", path) as download:
                download.raise_for_status()
                async for chunk in download.aiter_raw():
                    self.exported_bytes += len(chunk)
            self.exports += 1
