"""Search for particular objects, with the background's matches filtered out (Ulges and Breuel)."""

from dotsrs.search.answers import Answer, Hit, Moment
from dotsrs.search.description import Description, describe
from dotsrs.search.index import Index

__all__ = ["Answer", "Description", "Hit", "Index", "Moment", "describe"]
