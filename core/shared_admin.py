"""Django's own admin routes, made to answer team by team."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from unfold.admin import ModelAdmin

from core.access import may, may_somewhere, permitted, require
from core.teams import delete_shared


class GuardedAdmin(ModelAdmin):  # type: ignore[misc]
    """`get_queryset` must leave only what the user may see."""

    open_lookups: list[str] = []
    """Django filters a list by any field in its address, which would give secrets away."""

    def permission(self, verb: str) -> str:
        return f"{self.opts.app_label}.{verb}_{self.opts.model_name}"

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        is_open = lookup.partition("__")[0] in self.open_lookups or request.user.is_superuser
        return bool(is_open and super().lookup_allowed(lookup, value, request))

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if (found := super().get_object(request, object_id, from_field)) is None:
            raise Http404
        return found

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """The list opens to those who could have something in it."""
        user = request.user
        return bool(obj) or any(may_somewhere(user, self.permission(v)) for v in ("view", "add"))


class SharedAdmin(GuardedAdmin):
    """For studies and banks."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return permitted(request.user, self.permission("view"), super().get_queryset(request))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._may(request, "change", obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._may(request, "delete", obj)

    def delete_view(self, request: HttpRequest, object_id: str, **kwargs: Any) -> Any:
        require(request.user, self.permission("delete"), self.get_object(request, object_id))
        return super().delete_view(request, object_id, **kwargs)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        delete_shared(obj, by=request.user)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for each in queryset:
            delete_shared(each, by=request.user)

    def _may(self, request: HttpRequest, verb: str, obj: Any) -> bool:
        permission = self.permission(verb)
        return may(request.user, permission, obj) if obj else request.user.has_perm(permission)
