"""Sorts a model server's errors by what should happen next, and words them for the user."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import openai

from masthead.errors import (
    ContextOverflow,
    NeedsAttention,
    ProviderError,
    Rejected,
    SpoiledReply,
    Transient,
)
from masthead.models.access import Access
from masthead.phrases import Phrase
from masthead.providers.http import retry_after
from masthead.providers.models.model_endpoints import Endpoint, provider_of
from masthead.providers.network import obstacle
from masthead.text import estimate_tokens, one_line

_UNPAID = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active|spend_limit_exceeded"
    r"|arrearage|credit balance is too low|insufficient balance"
    r"|spend(ing)?[ _]limit|API usage limits|FreeTierOnly|free allocated quota",
    re.I,
)
# DashScope reports its tokens-a-minute limit as a spent quota. Only these words tell them apart.
_PER_MINUTE = re.compile(r"#token-limit|Throttling\.|Allocated quota exceeded", re.I)
_LONG_PERIOD = re.compile(r"per[-_ ]?(day|week|month)|\b(daily|weekly|monthly)\b", re.I)
_SHORT_WAIT_SECONDS = 900
_BAD_JSON = re.compile(r"json_validate_failed|failed_generation")
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d{1,6})[\d.]*s")  # Gemini sends this, not a header.
_BAD_KEY = re.compile(r"invalid_api_key|api key (not valid|expired)|valid api key", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|model_decommissioned|deploymentnotfound|model not exist|not a valid model"
    r"|invalid model|supported api model names",
    re.I,
)
_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum model length|prompt is too long|request too large"
    r"|range of input length|input token count|reduce the length|input length exceeds",
    re.I,
)
_WINDOW = re.compile(
    r"(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|n_ctx\W{1,3}|model length of "
    r"|tokens > |input length should be \[1, ?|tokens allowed \(|TPM\): Limit )(\d[\d,]{2,11})",
    re.I,
)
_FILTERED = re.compile("content_filter|moderation|flagged|data_inspection_failed", re.I)
_STATUS_OF_TYPE = {"invalid_request_error": 400, "authentication_error": 401}


@dataclass(frozen=True)
class Fault:
    """An error that a server sent, whether with an error status or inside a 200."""

    status: int
    said: str  # Its message, without any key.
    details: str  # All of it, to search for codes.
    retry_after: float | None = None


def fault_of(error: openai.APIError, access: Access) -> Fault:
    if isinstance(error, openai.APIStatusError):
        status, wait = error.status_code, retry_after(error.response.headers)
        return fault_in(error.body, access, status, wait)
    return fault_in(error.body, access)


def fault_in(
    body: object, access: Access, status: int | None = None, wait: float | None = None
) -> Fault:
    details = access.redact(str(body or ""))[:4000]
    if isinstance(body, list) and body:  # Gemini puts its error in a list.
        body = body[0]
    if isinstance(body, Mapping):
        body = body.get("error") or body
    fields = body if isinstance(body, Mapping) else {"message": body or ""}
    if status is None:
        code = str(fields.get("code"))
        named = re.fullmatch("[45][0-9][0-9]", code)
        status = int(code) if named else _STATUS_OF_TYPE.get(str(fields.get("type")), 500)
    said = access.redact(str(fields.get("message") or fields.get("detail") or body or ""))
    return Fault(status, "" if "<html" in said.lower() else one_line(said, 300), details, wait)


def sort_fault(fault: Fault, endpoint: Endpoint, access: Access) -> ProviderError:
    status, details, provider = fault.status, fault.details, endpoint.provider
    answer = f"{endpoint.model} answered {status}" + (
        f" ({fault.said.rstrip('.')})." if fault.said else "."
    )
    key = provider.key_setting or provider.url_setting

    # This comes first because the error quotes the model's reply, which may hold any words.
    if _BAD_JSON.search(details):
        spoiled = SpoiledReply(answer)
        spoiled.billed = (0, estimate_tokens(details))
        return spoiled
    if status == 429 and _PER_MINUTE.search(details) and "free alloc" not in details.lower():
        return Transient(answer, retry_after=fault.retry_after, rate_limited=True)
    # A server that names a short wait expects to accept the request then, even at a daily limit.
    soon = fault.retry_after is not None and fault.retry_after <= _SHORT_WAIT_SECONDS
    if status == 402 and soon:
        return Transient(answer, retry_after=fault.retry_after, rate_limited=True)
    if status == 402 or _UNPAID.search(details):
        return NeedsAttention(
            Phrase(
                "credit_spent",
                f"{answer} The quota or credit is spent: add to the account, raise its spend "
                f"limit, or change {key}.",
                model=endpoint.model,
                setting=key,
                detail=answer,
            )
        )
    if status == 429 and _LONG_PERIOD.search(details) and not soon:
        return NeedsAttention(
            Phrase(
                "quota_spent",
                f"{answer} A daily, weekly or monthly quota is spent: wait until it is renewed, "
                "raise it, or choose another model.",
                model=endpoint.model,
                detail=answer,
            )
        )
    if status == 413 or (status in {400, 422, 429, 500} and _OVERFLOW.search(details)):
        named = _WINDOW.search(details)
        return ContextOverflow(answer, window=int(named[1].replace(",", "")) if named else None)
    if status in {400, 403} and _FILTERED.search(details):
        return Rejected(f"{answer} The provider's filter refused the prompt.")
    if status == 404 or _NO_MODEL.search(details):
        text = f"{answer} {_where_is_the_model(endpoint, access)}"
        return NeedsAttention(Phrase("no_such_model", text, model=endpoint.model, detail=text))
    if status in {401, 403} or _BAD_KEY.search(details):
        return NeedsAttention(
            Phrase(
                "key_refused",
                f"{answer} Set {key} to a valid key that may use this model.",
                service=endpoint.model,
                setting=key,
                detail=answer,
            )
        )
    if "requires more system memory" in details:
        return NeedsAttention(
            Phrase(
                "no_memory",
                f"{answer} Free some memory, or choose a smaller model.",
                model=endpoint.model,
            )
        )
    if status in {408, 409, 429} or status >= 500:
        limited = status == 429 or "rate_limit" in details
        delay = _RETRY_DELAY.search(details)
        wait = float(delay[1]) if delay and fault.retry_after is None else fault.retry_after
        return Transient(answer, retry_after=wait, rate_limited=limited)
    return Rejected(answer)


def unreachable(error: BaseException, endpoint: Endpoint, access: Access) -> ProviderError:
    """For a connection that could not be made, or that broke."""
    if lasting := obstacle(error, f"The server of {endpoint.model}"):
        return lasting
    reason = ""
    cause: BaseException | None = error
    while cause:
        reason = str(cause) or reason
        cause = cause.__cause__
    message = (
        f"No answer from {endpoint.model} at {endpoint.url} ({reason.rstrip('.')}). "
        f"If this lasts, check that server and {endpoint.provider.url_setting}."
    )
    return Transient(one_line(access.redact(message), 500))


def _where_is_the_model(endpoint: Endpoint, access: Access) -> str:
    if provider_of(endpoint.model) == "local":
        return "`masthead resume` prepares the local model again."
    if provider_of(endpoint.model) == "ollama":
        return f"Run `ollama pull {endpoint.name}`, or correct FAST_LLM and SMART_LLM."
    if provider_of(endpoint.model) == "azure_openai":
        return (
            "Write azure_openai:DEPLOYMENT, with the deployment's name and not its model's, and "
            "set AZURE_OPENAI_ENDPOINT to https://RESOURCE.openai.azure.com."
        )
    return access.redact(
        f"Check the model's name (FAST_LLM, SMART_LLM or --model), and that {endpoint.url} "
        f"({endpoint.provider.url_setting}) serves it."
    )
