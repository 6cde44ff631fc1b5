"""Control without retraining: the rules of a style file, and the choice and editing of texts that obey them."""

from c2t.style.rules import Style

__all__ = ["Style"]
