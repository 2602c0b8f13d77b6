"""Lost records: finding them all, and then bringing them back or giving them up."""

from littletown.services.operations.losses.acceptance import accept_losses as accept_losses
from littletown.services.operations.losses.inspection import Inspection as Inspection
from littletown.services.operations.losses.inspection import inspect as inspect
from littletown.services.operations.losses.mending import Mended as Mended
from littletown.services.operations.losses.mending import mend_from_backup as mend_from_backup
from littletown.services.operations.losses.mending import mend_from_exports as mend_from_exports
from littletown.services.operations.losses.receipts import present_receipts as present_receipts
