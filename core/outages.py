"""Which errors mean that the database can't serve for now, so that a retry may work."""

from django.db import InterfaceError, InternalError, OperationalError

# PostgreSQL calls it an internal error when a quota is reached, or it has become read-only.
DATABASE_OUTAGE = (OperationalError, InterfaceError, InternalError)
