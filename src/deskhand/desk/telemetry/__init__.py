"""OpenTelemetry traces and metrics. Nothing of it is imported until it is turned on."""
