"""What is wrong with a set-up, and what to do about it."""

from littletown.services.operations.doctor.checklist import examine as examine
from littletown.services.operations.doctor.finding import Finding as Finding
