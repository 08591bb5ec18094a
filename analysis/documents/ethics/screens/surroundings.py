"""The screens that belong to no step: the way in, a participant's rights, and the ways out."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from analysis.documents.ethics.audience import by_audience
from analysis.documents.ethics.screens.gallery import Exhibit
from experiments.grouping import most_for_waiting, rooms_of
from experiments.in_words import Gettext
from experiments.markup import to_html
from experiments.paradigms.base import Json
from experiments.paradigms.reading import Debrief
from experiments.studyfile.design import Condition, Design
from participants.model_player.screens.wording import gettext_of, plain
from participants.pages import page
from participants.recruiters.base import Recruiter
from participants.recruiters.exits import Departure, Exit, own_codes
from participants.recruiters.known import RECRUITERS, sole_recruiter
from participants.rights.telling import copies_last_days

SAMPLE_CODE, SAMPLE_ID, SAMPLE_RECEIPT = "SAMPLE", "SAMPLE-ID", "XXXX-XXXX-XXXX-XXXX"
NO_LINK = "#"
MAIN = re.compile(r"<main\b.*</main>", re.DOTALL)
RIGHTS = re.compile(r"<aside\b.*</aside>", re.DOTALL)
FETCHES = re.compile(r"<script\b.*?</script>|<link\b[^>]*>|<noscript>.*?</noscript>", re.DOTALL)
ENDINGS: dict[Exit, tuple[str, str]] = {
    "completed": ("completed", "Finishing"),
    "no_consent": ("declined", "Declining to take part"),
    "screened_out": ("screened_out", "Being screened out"),
    "failed_comprehension": ("screened_out", "Failing the comprehension check"),
    "unmatched": ("unmatched", "Finding no group to play with"),
}


class Surroundings:
    def __init__(self, study_id: int, design: Design) -> None:
        self.study_id, self.design = study_id, design
        self.recruiter: Recruiter = sole_recruiter(design) or RECRUITERS["link"]
        self.codes = self.recruiter.default_codes(study_id) | own_codes(design.completion)

    def way_in(self) -> Iterator[Exhibit]:
        arrival = {"source": "live", "recruiter": self.recruiter.name, "recruiter_id": SAMPLE_ID}
        yield self._page("The landing page", "landing", arrival=arrival, start_path=NO_LINK)
        entry = self.design.entry
        refusals = {
            "wrong_device": ("Arriving on the wrong device", entry.limits_devices),
            "took_part_before": ("Arriving from an excluded study", entry.exclude_studies),
            "not_invited": ("Arriving uninvited", entry.require_studies or entry.follow_up),
        }
        for reason, (title, applies) in refusals.items():
            if applies:
                yield self._page(
                    title,
                    "refused",
                    arrival=arrival,
                    recruiter=self.recruiter,
                    own_words=f"participants/refused/{reason}.html",
                    way_back=self._way_back("wrong_device") if reason == "wrong_device" else {},
                )

    def ways_out(
        self, endings: Collection[tuple[str, str]], bonus: int | None
    ) -> Iterator[Exhibit]:
        """`endings` are those that playing met, each with its step's type."""
        gettext = gettext_of(self.design)
        for way in self.exits(endings):
            status, title = ENDINGS[way]
            screen: Json = {"type": "end", "status": status} | self._way_back(way)
            notes = ["The code is a sample."] if screen["code"] else []
            if way == "completed" and self.design.bonus:
                screen["bonus"] = {"cents": bonus or 0, "currency": self.design.bonus.currency}
                notes = ["The bonus and the code are samples."]
            if way == "unmatched" and (paid := most_for_waiting(self.design)):
                screen["wait_pay"] = paid._asdict()
            yield Exhibit(title, _ending_in_words(screen, gettext), screen, notes=notes)

        foot = self._page("The foot of every screen, once they have consented", "run", RIGHTS)
        foot.markup = foot.markup.replace(" hidden>", ">").replace("<details>", "<details open>")
        yield foot
        for debriefs, seen_by in by_audience(self.design, lambda each: [_debriefs(each)]):
            pages = [{"title": title, "html": to_html(text)} for title, text in debriefs]
            screen = {"type": "end", "status": "left", "debrief": pages}
            words = _ending_in_words(screen, gettext)
            yield Exhibit("Leaving part-way", words, screen, seen_by=seen_by)
        rights: Json = {
            "receipt": SAMPLE_RECEIPT,
            "copy_days": str(copies_last_days(self.study_id) or ""),
        }
        copy = self._page(
            "Their copy of the consent", "consent_copy", address="…/withdraw/", **rights
        )
        copy.notes.append("Their consent follows, with the time at which they agreed.")
        yield copy
        yield self._page("Withdrawing", "withdraw", **rights)
        yield self._page("After withdrawing", "withdrawn", **rights)

    def exits(self, endings: Collection[tuple[str, str]]) -> list[Exit]:
        """No bot fails a screening or waits in vain, so those steps are counted here."""
        met: set[Exit] = {"completed"}
        for ending, step_type in endings:
            stopped: Exit = (
                "failed_comprehension" if step_type == "comprehension" else "screened_out"
            )
            met.add("no_consent" if ending == "declined" else stopped)
        if any(step.type == "screening" for step in self.design.steps):
            met.add("screened_out")
        if rooms_of(self.design):
            met.add("unmatched")
        return [way for way in ENDINGS if way in met]

    def gives_code(self, way: Exit) -> bool:
        inherits = way == "failed_comprehension" and "screened_out" in self.codes
        return way in self.codes or way in ("completed", "unmatched") or inherits

    def _way_back(self, way: Exit) -> Json:
        """With no real code or link."""
        code = SAMPLE_CODE if self.gives_code(way) else None
        shared = code if way != "completed" or way in self.codes else None
        departure = Departure(self.study_id, self.design.completion, way, shared, code)
        links = self.recruiter.way_back(departure).keys() & {"return_url", "sona_url"}
        return {"code": code} | dict.fromkeys(links, NO_LINK)

    def _page(self, title: str, name: str, part: re.Pattern[str] = MAIN, **context: Any) -> Exhibit:
        html = page(name, self.design, **context).content.decode()
        markup = FETCHES.sub("", part.findall(html)[0])
        flowing = re.sub(r"</(h1|button|summary|label|a)>", r"\g<0></p>", " ".join(markup.split()))
        lines = (line.strip() for line in plain(flowing).splitlines())
        return Exhibit(title, "\n\n".join(filter(None, lines)), markup=markup)


def _debriefs(condition: Condition) -> tuple[tuple[str | None, str], ...]:
    pages = (step.paradigm for step in condition.steps)
    return tuple((p.settings.title, p.settings.text) for p in pages if isinstance(p, Debrief))


def _ending_in_words(screen: Json, _: Gettext) -> str:
    """As static/participant/end.js has them."""
    lines = {
        "completed": [_("Thank you!"), _("You have finished, and your answers are saved.")],
        "declined": [
            _("You chose not to take part"),
            _("No answers were stored. If a recruiting site sent you, return the study there."),
        ],
        "screened_out": [
            _("The study ends here"),
            _("Thank you for your time. Your answers mean that we can't take you further."),
        ],
        "unmatched": [
            _("No group was found"),
            _("We're sorry: too few people were here at the same time. Thank you for waiting."),
        ],
        "left": [_("You have left the study"), _("Thank you for your time.")],
    }[screen["status"]]
    lines += [plain(each["html"]) for each in screen.get("debrief", [])]
    if screen["status"] == "left":
        lines.append(_("You can also have the answers that you gave erased."))
    if "bonus" in screen:
        lines.append(_("Your bonus is {sum}.", sum="…"))
    if "wait_pay" in screen:
        lines.append(_("Your pay for waiting is {sum}.", sum="…"))
    if screen.get("code"):
        lines.append(f"{_('Your completion code')}: {screen['code']}")
    return "\n\n".join(lines)
