"""Seals every payload and failure on its way to the embedded Temporal, and opens it again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from temporalio.api.common.v1 import Payload
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.converter import (
    ActivitySerializationContext,
    DataConverter,
    DefaultFailureConverterWithEncodedAttributes,
    PayloadCodec,
    SerializationContext,
    WithSerializationContext,
    WorkflowSerializationContext,
)

from masthead.sealing import Key, Parcel, Sender, for_activities, for_workflow

# What an opened payload's metadata says of its seal.
SEAL, SENDER, SEALED_AT = "seal", "sealed-by", "sealed-at"
SIGNATURE = "masthead-execution"  # The header that ties an activity to its execution.
_REFUSED = b"binary/not-sealed-for-this-workflow"  # No converter reads this encoding.


@dataclass(frozen=True)
class SealingCodec(PayloadCodec, WithSerializationContext):
    key: Key
    sender: Sender
    recipient: str | None = None  # None where the SDK names no workflow, as for a whole history.

    def with_context(self, context: SerializationContext) -> Self:
        if isinstance(context, WorkflowSerializationContext):
            return replace(self, recipient=for_workflow(context.workflow_id))
        if isinstance(context, ActivitySerializationContext) and context.workflow_id:
            return replace(self, recipient=for_activities(context.workflow_id))
        return replace(self, recipient="nobody")

    async def encode(self, payloads: Sequence[Payload]) -> list[Payload]:
        sealed = (self.key.seal(parcel_of(p), self.recipient or "", self.sender) for p in payloads)
        return [Payload(metadata=each.metadata, data=each.data) for each in sealed]

    async def decode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [self._open(payload) for payload in payloads]

    def _open(self, payload: Payload) -> Payload:
        opened = self.key.open(parcel_of(payload), self.recipient)
        if opened is None:  # An error here would let one stranger's signal stall a run for good.
            return Payload(metadata={"encoding": _REFUSED})
        facts = {SEAL: opened.seal, SENDER: opened.sender, SEALED_AT: repr(opened.sealed_at)}
        metadata = opened.content.metadata | {name: fact.encode() for name, fact in facts.items()}
        return Payload(metadata=metadata, data=opened.content.data)


def parcel_of(payload: Payload) -> Parcel:
    return Parcel(dict(payload.metadata), payload.data)


def converter(key: Key | None, sender: Sender) -> DataConverter:
    """With no key, as for a Temporal that the user brings, nothing is sealed."""
    if key is None:
        return pydantic_data_converter
    return replace(
        pydantic_data_converter,
        payload_codec=SealingCodec(key, sender),
        failure_converter_class=DefaultFailureConverterWithEncodedAttributes,
    )


def key_of(client: Client) -> Key | None:
    codec = client.data_converter.payload_codec
    return codec.key if isinstance(codec, SealingCodec) else None
