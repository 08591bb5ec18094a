"""Notice whatever the content security policy stops, in any page or frame."""

import re

# The event comes even where a script catches the refusal, as it can that of `eval`.
LISTEN = """
addEventListener("securitypolicyviolation", (event) => console.error(
  `Content Security Policy: ${event.effectiveDirective} stopped ${event.blockedURI}`,
  `at ${event.sourceFile}:${event.lineNumber}`,
), true);
"""
# Chromium's own messages cover pages without scripts, and headers that it can't read.
# Alpine only warns of some expressions that its CSP build can't run.
TELLING = re.compile(r"Content.Security.Policy|Permissions.Policy|Alpine Expression Error", re.I)


class Watch:
    def __init__(self):
        self.found = []

    def over(self, context):
        context.add_init_script(LISTEN)
        context.on("console", self._note)
        return context

    def _note(self, message):
        if TELLING.search(message.text):
            self.found.append(message.text)
