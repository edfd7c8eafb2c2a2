"""Why a candidate is not reported. What rejects one declares the reason, and `explain` quotes it."""

REASONS = {0: ""}


def fate(number: int, reason: str) -> int:
    """Kernels are compiled with the number, so it must not depend on the order of imports."""
    assert number not in REASONS, f"Two fates have the number {number}."
    REASONS[number] = reason
    return number
