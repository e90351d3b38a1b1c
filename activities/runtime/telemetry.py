"""Prometheus metrics and OpenTelemetry traces, for workers that are configured to export them."""

from collections.abc import Iterable
from datetime import timedelta
from functools import cache

from temporalio import activity
from temporalio.client import Interceptor
from temporalio.runtime import PrometheusConfig, Runtime, TelemetryConfig

from masthead.errors import InputError
from memory.history.calls import Call


@cache
def runtime(metrics_address: str) -> Runtime:
    """The SDK serves its own metrics and ours at this `host:port`."""
    if not metrics_address:
        return Runtime.default()
    try:
        return Runtime(telemetry=TelemetryConfig(metrics=PrometheusConfig(metrics_address)))
    except ValueError as error:
        raise InputError(
            f"Cannot serve metrics at {metrics_address}: {error}. "
            "Set MASTHEAD_METRICS_ADDRESS to a free address such as 127.0.0.1:9464."
        ) from None


@cache
def tracing(endpoint: str) -> list[Interceptor]:
    """A span for each workflow and activity, sent by OTLP over HTTP."""
    if not endpoint:
        return []
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from temporalio.contrib.opentelemetry import TracingInterceptor

    provider = TracerProvider(resource=Resource.create({"service.name": "masthead"}))
    exporter = OTLPSpanExporter(f"{endpoint.rstrip('/')}/v1/traces")
    provider.add_span_processor(BatchSpanProcessor(exporter))
    tracer = provider.get_tracer("masthead")
    return [TracingInterceptor(tracer, always_create_workflow_spans=True)]


def count(calls: Iterable[Call]) -> None:
    for call in calls:
        # Each label value makes a new time series, so pages are not labelled by host.
        service = "web" if call.kind == "page" else call.service
        outcome = "cached" if call.cached else "ok" if call.ok else "failed"
        meter = activity.metric_meter().with_additional_attributes(
            {"agent": call.agent, "kind": call.kind, "service": service, "outcome": outcome}
        )
        meter.create_histogram_timedelta("masthead_call_duration", unit="duration").record(
            timedelta(seconds=call.seconds)
        )
        meter.create_counter("masthead_tokens_in").add(call.tokens_in)
        meter.create_counter("masthead_tokens_out").add(call.tokens_out)
        meter.create_counter("masthead_cost_microdollars").add(round((call.cost_usd or 0) * 1e6))
