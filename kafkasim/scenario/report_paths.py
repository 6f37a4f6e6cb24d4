"""A released import path. The code is in `kafkasim.spec.report_paths`."""

from kafkasim.spec.report_paths import TEMPLATES

__all__ = ["TEMPLATES"]
