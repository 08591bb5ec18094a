"""The admin's pages for reviewing an upload and for editing an item."""

from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import urlencode

from core.access import require
from relylab.errors import UserError
from stimuli.banks import Imported, store_bank
from stimuli.browsing import page_of
from stimuli.forms import FileForm, NameForm
from stimuli.item_form import ItemForm
from stimuli.models import Bank
from stimuli.review import reviewed
from stimuli.uploads import find_upload, keep_upload, tidy_uploads

FROZEN = "Open studies keep their frozen copy of the bank until they are saved or opened again."


@permission_required("stimuli.add_bank", raise_exception=True)
def upload(request: HttpRequest) -> HttpResponse:
    tidy_uploads()
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    if form.is_valid():
        kept = keep_upload(form.cleaned_data["file"], user_id=_user_id(request))
        return redirect("admin:stimuli_bank_review", kept.key)
    return render(request, "upload.html", title="Upload a bank", form=form)


@permission_required("stimuli.add_bank", raise_exception=True)
def review(request: HttpRequest, key: UUID) -> HttpResponse:
    tidy_uploads()
    if not (kept := find_upload(key, user_id=_user_id(request))):
        messages.warning(request, "That upload was imported or discarded, or is over a day old.")
        return redirect("admin:stimuli_bank_add")
    sent, file_name = request.POST, kept.path.name
    if "discard" in sent:
        kept.discard()
        messages.info(request, f"Discarded {file_name}. Nothing was imported.")
        return redirect("admin:stimuli_bank_add")

    confirming = "confirm" in sent
    naming = NameForm(
        sent if confirming else None,
        initial={"name": kept.path.stem} | sent.dict(),
        by=request.user,
    )
    with reviewed(kept.path, sent) as read:
        unseen = confirming and sent.get("shown") != read.signature
        if read.reading and naming.is_valid() and not unseen:
            description = naming.cleaned_data["description"] or f"Imported from {file_name}."
            try:
                imported = store_bank(
                    read.reading,
                    name=naming.cleaned_data["name"],
                    description=description,
                    by=request.user,
                )
            except UserError as error:
                naming.add_error("name", str(error))
            else:
                kept.discard()
                return announce(request, imported)
        context = {"review": read, "naming": naming, "unseen": unseen, "items": read.first_items()}
    return render(request, "review.html", title="Check the file", file_name=file_name, **context)


def edit_item(request: HttpRequest, pk: int, item_pk: int) -> HttpResponse:
    bank = get_object_or_404(Bank, pk=pk)
    require(request.user, "stimuli.change_bank", bank)
    back = reverse("admin:stimuli_bank_change", args=[pk])
    if not (stored := bank.items.filter(pk=item_pk).first()):
        messages.error(request, "That item is gone: the bank has been imported again since.")
        return redirect(back)
    listing = request.GET.urlencode() or urlencode({"page": page_of(stored)})
    back = f"{back}?{listing}#item-{item_pk}"

    form = ItemForm(stored, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        if not form.save(by=request.user):
            return edit_item(request, pk, item_pk)  # which finds what came between
        messages.success(request, f"Saved the item '{stored}'. {FROZEN}")
        for caution in form.cautions():
            messages.warning(request, caution)
        return redirect(back)
    context = {"original": bank, "item": stored, "form": form, "back": back, "frozen": FROZEN}
    return render(request, "item_form.html", title=f"Edit the item {stored}", **context)


def announce(request: HttpRequest, imported: Imported) -> HttpResponse:
    messages.success(request, f"{imported} {imported.reading.describe_columns()}")
    return redirect("admin:stimuli_bank_change", imported.bank.pk)


def render(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    shared = admin.site.each_context(request) | {"opts": Bank._meta}
    return TemplateResponse(request, f"admin/stimuli/bank/{template}", shared | context)


def _user_id(request: HttpRequest) -> int:
    assert request.user.pk is not None  # the admin lets no stranger this far
    return request.user.pk
