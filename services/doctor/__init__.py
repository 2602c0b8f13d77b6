"""What is wrong with a set-up, and what to do about it."""

from littletown.services.doctor.finding import Finding
from littletown.services.doctor.visit import examine

__all__ = ["Finding", "examine"]
