"""What is wrong with a set-up, and what to do about it."""

from littletown.services.doctor.finding import Finding as Finding
from littletown.services.doctor.visit import examine as examine
