"""HTTP/1.1 at little cost, since the load shares its cores with the server."""

import asyncio
import json
from typing import Any, NamedTuple

UNREACHABLE = (OSError, asyncio.IncompleteReadError)


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Connection:
    """One browser's connection, kept open and made again as needed."""

    def __init__(self, port: int, address: str = "") -> None:
        """`address` is passed on as a proxy would pass on the browser's."""
        self.port = port
        self.headers = f"Host: 127.0.0.1:{port}\r\nAccept-Encoding: gzip\r\n"
        self.headers += f"X-Forwarded-For: {address}\r\n" if address else ""
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def request(self, method: str, path: str, data: object = None) -> Reply:
        """Raises one of UNREACHABLE if no whole reply comes."""
        body = b"" if data is None else json.dumps(data).encode()
        head = (
            f"{method} {path} HTTP/1.1\r\n{self.headers}"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        try:
            if self.streams is None or self.streams[0].at_eof():
                self.close()
                self.streams = await asyncio.open_connection("127.0.0.1", self.port)
            reader, writer = self.streams
            writer.write(head.encode() + body)
            return await _read_reply(reader)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None


async def _read_reply(reader: asyncio.StreamReader) -> Reply:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[:-2]
    headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
    body = await reader.readexactly(int(headers["content-length"]))
    return Reply(int(first.split()[1]), headers, body)


def answer(seq: int) -> dict[str, Any]:
    """What a browser sends on any screen of `advice_study`."""
    action = {"answer": "ABCD"[seq * 7 % 4], "confidence": (50 + seq % 50) / 100}
    return {"seq": seq, "action": action, "client": {"rt_ms": 2000 + seq % 1000}}
