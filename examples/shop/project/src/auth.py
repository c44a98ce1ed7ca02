"""Signing in to a made-up shop, which `fusty demo` uses."""

import hmac


def is_valid(token: str, expected: str) -> bool:
    """Whether a session's token is the one that was issued."""
    return hmac.compare_digest(token, expected)
