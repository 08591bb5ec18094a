"""What participants see of each recruiter, with Prolific's keys and Sona's credit, on loopback.

It is written from the services' public documents. Its host is `localhost`, so that a browser
takes it for another site than a relylab at 127.0.0.1.
"""

import json
import threading
import time
from collections import deque
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

WORKSPACE = "61f0c0ffee0000000000beef"
SONA_TOKEN = "9185d436e5f94b1581b0918162f6d7e8"
SONA_REPLY = """<WebstudyCreditResponse xmlns="http://schemas.sona-systems.com/">
<WebstudyCreditResult xmlns:a="http://schemas.datacontract.org/2004/07/emsdotnet.sonasystems"
 xmlns:i="http://www.w3.org/2001/XMLSchema-instance">{}</WebstudyCreditResult>
</WebstudyCreditResponse>"""
SONA_GRANTED = """<a:Errors i:nil="true"/><a:Result><a:credit_status>G</a:credit_status>
<a:signup_id>2</a:signup_id><a:survey_code>{}</a:survey_code></a:Result>"""
SONA_ERROR = """<a:Errors xmlns:b="http://schemas.microsoft.com/2003/10/Serialization/Arrays">
<b:string>{}</b:string></a:Errors><a:Result i:nil="true"/>"""


@cache
def private_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def prolific_link(template, person, *, key="first", signed_by=None, **changed):
    """The link as Prolific sends it, signed. A claim that is changed to None is left out."""
    ids = {"PROLIFIC_PID": person, "STUDY_ID": "study1", "SESSION_ID": f"session-of-{person}"}
    for name, value in ids.items():
        template = template.replace("{{%" + name + "%}}", value)
    now = int(time.time())
    claims = {
        "iss": "https://www.prolific.com",
        "iat": now,
        "exp": now + 120,
        "aud": template,
        "sub": ids["SESSION_ID"],
        "prolific": ids | {"workspace_id": WORKSPACE} | changed.pop("prolific", {}),
    } | changed
    claims = {name: value for name, value in claims.items() if value is not None}
    token = jwt.encode(claims, private_key(signed_by or key), "RS256", headers={"kid": key})
    return f"{template}&prolific_token={token}"


class Recruiters:
    def __init__(self):
        self.keys, self.key_fetches = ["first"], 0
        self.returned = []
        """The path and fields of each browser that came back."""
        self.signups, self.credited, self.sona_calls = set(), set(), 0
        self.faults = deque()
        """For the next calls by a server: `500`, `html`, `drop`, `drop after` or `redirect`."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.mock = self
        self.url = f"http://localhost:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def listing(self, recruiter, link, person=""):
        """The address of the page from which this person opens the researcher's link."""
        return f"{self.url}/{recruiter}?{urlencode({'link': link, 'person': person})}"

    def sona_url(self, token=SONA_TOKEN):
        query = f"experiment_id=123&credit_token={token}&survey_code=XXXX"
        return f"{self.url}/services/SonaAPI.svc/WebstudyCredit?{query}"

    def page(self, recruiter, link, person):
        if recruiter == "mturk":
            accepted = {"assignmentId": f"A-{person}", "workerId": person}
            added = accepted | {"turkSubmitTo": f"{self.url}/"}
            added = added if person else {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"}
            link = escape(f"{link}?{urlencode(added | {'hitId': 'H1'})}")
            sandbox = "allow-forms allow-scripts allow-same-origin"
            return f'<iframe src="{link}" sandbox="{sandbox}" width="900" height="600"></iframe>'
        if recruiter == "prolific":
            link = prolific_link(link, person)
        elif recruiter == "sona":
            self.signups.add(person)
            link = link.replace("%SURVEY_CODE%", person)
        elif recruiter == "connect":
            link += f"?participantId={person}&assignmentId=A-{person}&projectId=P1"
        return f'<a href="{escape(link)}">Open the study</a>'

    def jwks(self):
        public = {name: private_key(name).public_key() for name in self.keys}
        keys = [
            jwt.algorithms.RSAAlgorithm.to_jwk(key, as_dict=True)
            | {"kid": name, "alg": "RS256", "use": "sig"}
            for name, key in public.items()
        ]
        return json.dumps({"keys": keys})

    def credit(self, experiment_id, credit_token, survey_code):
        if (experiment_id, credit_token) != ("123", SONA_TOKEN):
            return SONA_REPLY.format(SONA_ERROR.format(f"Invalid credit_token {credit_token}."))
        if survey_code not in self.signups:
            return SONA_REPLY.format(SONA_ERROR.format(f"No sign-up has the code {survey_code}."))
        self.credited.add(survey_code)
        return SONA_REPLY.format(SONA_GRANTED.format(survey_code))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mock, address = self.server.mock, urlsplit(self.path)
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        if address.path == "/.well-known/study/jwks.json":
            mock.key_fetches += 1
            self.serve(mock.jwks)
        elif address.path == "/services/SonaAPI.svc/WebstudyCredit":
            mock.sona_calls += 1
            self.serve(lambda: mock.credit(**query))
        elif "link" in query:
            self.reply(mock.page(address.path[1:], **query))
        elif address.path == "/favicon.ico":
            self.reply("", 404)
        else:
            self.welcome_back(address.path, query)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.welcome_back(self.path, dict(parse_qsl(body)))

    def welcome_back(self, path, fields):
        self.server.mock.returned.append((self.command, path, fields))
        self.reply("<h1>Back at the recruiter</h1>")

    def serve(self, answer):
        faults = self.server.mock.faults
        match faults.popleft() if faults else None:
            case None:
                self.reply(answer())
            case "drop after":
                answer()
            case "500":
                self.reply("Server Error", 500)
            case "html":
                self.reply("<html><body>Down for maintenance</body></html>")
            case "redirect":
                self.reply("", 302, Location="/elsewhere")

    def reply(self, text, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html; charset=utf-8"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass
