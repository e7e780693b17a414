"""Sending over OTLP/HTTP, on threads of its own.

The providers are not made global, so no library's own spans, which may hold content, are sent with ours.
"""

import logging
import os
import threading
import time
import uuid
from importlib.metadata import version

from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

_FLUSH_MILLISECONDS = 3000
_QUIET_SECONDS = 600

logger = logging.getLogger(__name__)


class Exporters:
    def __init__(self, traces: str, metrics: str) -> None:
        """Each is a collector's address, or empty."""
        self._trouble = _Trouble()
        self._patience = float(os.environ.get("OTEL_BSP_EXPORT_TIMEOUT") or _FLUSH_MILLISECONDS) / 1000
        (theirs := logging.getLogger("opentelemetry")).addHandler(self._trouble)
        theirs.propagate = False
        own = version("deskhand")
        named = {"service.name": "deskhand", "service.version": own, "service.instance.id": str(uuid.uuid4())}
        resource = Resource.create(named).merge(OTELResourceDetector().detect())
        readers = [PeriodicExportingMetricReader(OTLPMetricExporter(metrics))] if metrics else []
        self._traces = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._metrics = MeterProvider(readers, resource, shutdown_on_exit=False)
        if traces:
            self._traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(traces)))
        self.tracer = self._traces.get_tracer("deskhand", own)
        self.meter = self._metrics.get_meter("deskhand", own)

    def flush(self) -> None:
        """Gives up at the first failure, where the exporters would go on trying."""
        began = time.monotonic()
        flushes = [threading.Thread(target=x.force_flush, daemon=True) for x in (self._traces, self._metrics)]
        for thread in flushes:
            thread.start()
        for thread in flushes:
            while thread.is_alive() and self._trouble.last < began > time.monotonic() - self._patience:
                thread.join(0.01)


class _Trouble(logging.Handler):
    """One line now and then, in place of one for each try."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.last = self._told = float("-inf")

    def emit(self, record: logging.LogRecord) -> None:
        if not record.name.startswith("opentelemetry.exporter"):
            return
        if (now := time.monotonic()) > self._told + _QUIET_SECONDS:
            self._told = now
            logger.warning("The telemetry collector does not take what is sent. The work goes on without it.")
        self.last = now
