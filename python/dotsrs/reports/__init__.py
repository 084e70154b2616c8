"""Reports: single HTML pages that work offline. A new one is a template that extends `base.html`."""

from dotsrs.reports.page import thumbnail, write_page

__all__ = ["thumbnail", "write_page"]
