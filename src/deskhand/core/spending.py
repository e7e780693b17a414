"""What was spent on models."""

from dataclasses import dataclass

from deskhand.core.messages import Usage

QUARTER = 900
"""Spending is kept by the quarter of an hour, since every time zone's day begins on one."""


@dataclass(frozen=True)
class Cost:
    amount: float
    currency: str


@dataclass(frozen=True)
class Spending:
    model: str
    input: int
    cached: int
    output: int
    estimated: bool
    cost: Cost | None


@dataclass(frozen=True)
class Metered:
    at: int
    """When its quarter of an hour began."""
    model: str
    usage: Usage
