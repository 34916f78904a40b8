"""Metrics, the trainer and its optimizer, callbacks and schedules."""
