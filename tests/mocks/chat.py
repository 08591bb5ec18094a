"""A server on loopback that speaks OpenAI's chat-completions protocol."""

import json
import math
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Said:
    """What the mock replies. A plain string stands for `Said(text)`."""

    text: str | None = ""
    first_token: dict[str, float] | None = None
    """Probabilities, which it sends as logarithms if they were asked for."""
    lead_in: tuple[str, ...] = ()
    """Tokens that it is all but sure of, and sends before that one."""
    refusal: str | None = None
    finish_reason: str = "stop"
    status: int = 200
    error: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)
    held: threading.Event | None = None
    """It waits for this: before a whole reply, or after a stream's first word."""
    cut: bool = False
    """It hangs up halfway."""
    body: bytes | dict | None = None
    """Sent as it is, in place of a completion."""
    hurried: bool = True
    """It asks for no pause before another try, unless `headers` say otherwise."""


class Chat(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.respond = respond
        """Takes a request's JSON, and returns what is said."""
        self.heard, self.keys, self.connections, self.stopped = [], set(), set(), False

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.connections.add(self.client_address)
        if self.server.stopped:
            self.close_connection = True
            return
        if self.path != "/v1/chat/completions":
            self.whole(Said(status=404), {"error": {"message": "Not found"}})
            return
        self.server.heard.append(asked)
        self.server.keys.add(self.headers.get("Authorization", "").removeprefix("Bearer "))
        said = self.server.respond(asked)
        said = said if isinstance(said, Said) else Said(said)
        if said.body is not None:
            self.whole(said, said.body)
        elif said.status != 200:
            self.whole(said, {"error": {"message": "No.", "type": "error"} | said.error})
        elif asked.get("stream"):
            self.stream(asked, said)
        else:
            self.whole(said, completion(asked, said))

    def whole(self, said, content):
        if said.held:
            said.held.wait(120)
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.close_connection = said.cut
        self.begin(said, {"Content-Type": "application/json", "Content-Length": len(body)})
        self.wfile.write(body[: len(body) // 2] if said.cut else body)

    def stream(self, asked, said):
        def send(**chunk):
            chunk |= {"object": "chat.completion.chunk", "model": asked["model"]}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

        self.begin(said, {"Content-Type": "text/event-stream", "Connection": "close"})
        self.wfile.write(b": ping\n\n")
        words = re.findall(r"\s*\S+", said.text or "")
        for word in words[: len(words) // 2] if said.cut else words:
            send(choices=[{"index": 0, "delta": {"content": word}, "finish_reason": None}])
            if said.held:
                said.held.wait(120)
        if said.error:
            send(error=said.error)
        elif not said.cut:
            last = {"refusal": said.refusal} if said.refusal else {}
            send(choices=[{"index": 0, "delta": last, "finish_reason": said.finish_reason}])
            if asked.get("stream_options", {}).get("include_usage"):
                send(choices=[], usage=usage(asked, said))
            self.wfile.write(b"data: [DONE]\n\n")

    def begin(self, said, headers):
        self.send_response(said.status)
        if said.hurried and "Retry-After" not in said.headers:
            headers |= {"retry-after-ms": 0}
        for name, value in (headers | said.headers).items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *args):
        pass


def completion(asked, said):
    logprobs = None
    if said.first_token and asked.get("logprobs"):
        top = [{"token": t, "logprob": math.log(p)} for t, p in said.first_token.items()]
        top.sort(key=lambda each: -each["logprob"])
        sure = [
            [{"token": t, "logprob": -0.01}, {"token": "A", "logprob": -9}] for t in said.lead_in
        ]
        places = [*sure, top[: asked["top_logprobs"]]]
        logprobs = {"content": [each[0] | {"top_logprobs": each} for each in places]}
    message = {"role": "assistant", "content": said.text, "refusal": said.refusal}
    choice = {"message": message, "finish_reason": said.finish_reason, "logprobs": logprobs}
    about = {"object": "chat.completion", "model": asked["model"], "usage": usage(asked, said)}
    return about | {"choices": [{"index": 0} | choice]}


def usage(asked, said):
    """A token for each word."""
    read = sum(len(message["content"].split()) for message in asked["messages"])
    written = len((said.text or "").split())
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


@contextmanager
def running_chat(respond=lambda asked: "A"):
    with Chat(respond) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.stopped = True
            server.shutdown()
