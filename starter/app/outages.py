"""Tells a server that is away for now from one that refuses a request."""

from sqlalchemy.exc import InterfaceError, OperationalError
from temporalio.service import RPCError, RPCStatusCode

from masthead.errors import Transient

_PASSING = {
    RPCStatusCode.UNAVAILABLE,
    RPCStatusCode.DEADLINE_EXCEEDED,
    RPCStatusCode.CANCELLED,
    RPCStatusCode.UNKNOWN,
    RPCStatusCode.INTERNAL,
    RPCStatusCode.RESOURCE_EXHAUSTED,
}


def is_outage(error: Exception) -> bool:
    if isinstance(error, RPCError):
        return error.status in _PASSING
    return isinstance(error, OperationalError | InterfaceError | Transient)


def server_of(error: Exception) -> str:
    return "Temporal" if isinstance(error, RPCError) else getattr(error, "server", "Postgres")
