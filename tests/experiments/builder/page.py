"""The builder's pages, used as a browser without scripts would: by their labels and buttons."""

import html
from html.parser import HTMLParser

from experiments.models import Study
from experiments.studyfile.reader import read_study
from experiments.studyfile.source import parse_yaml, plain


def data_of(study):
    return plain(parse_yaml(Study.objects.get(pk=study.pk).text, ""))


def design_of(study):
    return read_study(Study.objects.get(pk=study.pk).text, "").design


class Page(HTMLParser):
    def __init__(self, client, study, route=""):
        self.client = client
        self.load(client.get(f"/admin/experiments/study/{study.pk}/build/{route}", follow=True))

    def load(self, response):
        assert response.status_code == 200
        super().__init__()
        self.response, self.fields, self.buttons, self.errors = response, [], [], {}
        self.path, self.open = response.wsgi_request.get_full_path(), None
        self.feed(response.text[response.text.index('id="content"') - 5 :])
        self.text = " ".join(html.unescape(response.text).split())

    def handle_starttag(self, tag, attributes):
        element = dict(attributes) | {"tag": tag, "text": ""}
        if tag == "form":
            self.path = element.get("action", self.path)
        elif tag in ("input", "select", "textarea") and "name" in element:
            self.fields.append(element)
        elif tag == "option" and ("selected" in element or "value" not in self.fields[-1]):
            self.fields[-1]["value"] = element["value"]
        elif tag == "button":
            self.buttons.append(element)
        if tag in ("button", "textarea") or element.get("class") == "error":
            self.open = element

    def handle_data(self, data):
        if self.open:
            self.open["text"] += data

    def handle_endtag(self, tag):
        if self.open and tag == "textarea":
            self.open["value"] = self.open["text"].removeprefix("\n").replace("\n", "\r\n")
        elif self.open and "~error" in self.open.get("id", ""):
            self.errors[self.open["id"].partition("~error")[0]] = self.open["text"]
        self.open = None

    def field(self, label):
        (found,) = (f for f in self.fields if label in (f.get("aria-label"), f["name"]))
        return found

    def error(self, label):
        return self.errors.get(self.field(label)["name"], "")

    def set(self, label, value):
        field = self.field(label)
        field.pop("checked", None)
        if not isinstance(value, bool):
            field["value"] = value
        elif value:
            field["checked"] = None
        return self

    def tick(self, name, value):
        (box,) = (f for f in self.fields if (f["name"], f.get("value")) == (name, value))
        box["checked"] = None
        return self

    def press(self, label, number=0):
        """`label` may be the button's value too."""
        found = [
            button
            for button in self.buttons
            if label in (button.get("aria-label"), button["text"].strip(), button.get("value"))
        ]
        self.load(self.send(found[number]["value"], follow=True))
        return self

    def send(self, button, *, follow=False):
        sent = {"do": [button]}
        for field in self.fields:
            if field.get("type") != "checkbox" or "checked" in field:
                sent.setdefault(field["name"], []).append(field.get("value", "on"))
        return self.client.post(self.path, sent, follow=follow)

    @property
    def is_outline(self):
        return self.response.wsgi_request.path.endswith("/build/")

    def save(self):
        self.press("Save")
        assert self.is_outline, self.errors or self.response.context["form"].elsewhere
        return self
