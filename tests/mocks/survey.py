"""An outside survey on a loopback origin. It keeps its link's values, as Qualtrics does."""

import re
import threading
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

FORM = '<!doctype html><title>Survey</title><form method="post"><button>Submit</button></form>'


class Survey(ThreadingHTTPServer):
    redirect = ""
    """Where its end leads. Without it, the end shows `message`."""
    message = ""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://localhost:{self.server_port}/form"
        self.heard = []
        """Every request's address and headers."""
        self.responses = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, FORM)

    def do_POST(self):
        kept = dict(parse_qsl(urlsplit(self.path).query))
        self.server.responses.append(kept)
        address = re.sub(
            r"\$\{e://Field/(\w+)}", lambda name: quote(kept.get(name[1], "")), self.server.redirect
        )
        if address:
            self.reply(302, "", Location=address)
        else:
            self.reply(200, f"<!doctype html><title>Done</title><p>{escape(self.server.message)}")

    def reply(self, status, body, **headers):
        self.server.heard.append(f"{self.path}\n{self.headers}")
        self.send_response(status)
        for name, value in (
            {"Content-Type": "text/html", "X-Frame-Options": "DENY"} | headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@contextmanager
def running_survey():
    with Survey() as survey:
        threading.Thread(target=survey.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield survey
        finally:
            survey.shutdown()
