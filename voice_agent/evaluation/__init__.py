"""Measuring: cases, scoring, reports and benchmarks."""
