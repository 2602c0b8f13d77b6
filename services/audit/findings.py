"""What a sound log proves, and what it leaves open."""

from collections.abc import Iterator

from msgspec.structs import replace

from littletown.aggregate.game.table import Table
from littletown.events.goods import counted, listed
from littletown.services.audit.report import Note, Report, SeatReport

NO_PIN_BOUND = Note(
    "no-pin-bound",
    "None of your --player pins is for a seat of this game. A name can be spelled in many ways, "
    "so pin a player by their id.",
)


def with_findings(report: Report, table: Table) -> Report:
    return replace(
        report, proved=tuple(_proved(report, table)), not_proved=tuple(_open(report, table))
    )


def _proved(report: Report, table: Table) -> Iterator[Note]:
    created = table.created
    records = counted(report.records, "record")
    yield Note("chain", f"The hash chain holds through {records}.")
    yield Note("pack", f"The pack, {table.box.pack.name}, is the one that the game pinned.")
    if table.state and created.deal == "committed":
        nonces = f" and the nonces of {listed(report.nonces)}" if report.nonces else ""
        yield Note("deal", f"The deal follows from the committed secret{nonces}.")
    if report.moves:
        yield Note(
            "moves",
            f"Every move ({report.moves}) was legal, made in turn, and had the effects recorded, "
            f"by rules version {created.rules}.",
        )
    if report.results:
        yield Note("results", "The scores and places follow from the moves.")
    for seat in report.seats:
        if seat.pinned and seat.acts:
            yield Note(
                "own-word",
                f"Every act of {seat.name} ({seat.acts}) is their own word: it is signed by the "
                "key that you pinned, or by one that it vouched for.",
            )
        elif seat.name in report.signed:
            keys = " or ".join(seat.keys)
            yield Note(
                "signed-moves", f"Every act of {seat.name} ({seat.acts}) is signed by {keys}."
            )
    if report.pinned:
        yield Note("seal", f"The seal is signed by the pinned key {report.key}.")
    if report.receipts:
        receipts, last = counted(len(report.receipts), "receipt"), report.receipts[-1].seq
        yield Note("receipts", f"The log agrees with {receipts}, up to record {last}.")


def _open(report: Report, table: Table) -> Iterator[Note]:
    if not table.sealed:
        yield Note(
            "unfinished",
            "The log is unfinished or cut short: it has no seal. It proves no result.",
        )
    elif report.key is None:
        yield Note("unsigned", "The seal is unsigned: anyone could have written this log.")
    elif not report.pinned:
        yield Note(
            "unpinned-key",
            f"The seal is signed by a key that you didn't pin, {report.key}. "
            "Give the operator's key with --key.",
        )
    strangers = {receipt.key for receipt in report.receipts} - {report.key}
    if strangers and table.sealed and not report.pinned:
        yield Note(
            "receipt-key",
            f"Receipts are signed by {listed(sorted(strangers))}, and the seal is not: "
            "what follows them may be someone else's work.",
        )
    yield from _open_seats(report)
    yield from _open_deal(report, table)
    for fork in report.forks:
        origin = "" if fork.parent == fork.shares else f", with the records of {fork.shares}"
        yield Note(
            "forked",
            f"Game {fork.game} was forked from {fork.parent} after move {fork.at}{origin}. "
            "Its players may have known the deal.",
        )
    trust = report.on_trust
    counts = (
        (trust.timeouts, "time-out"),
        (trust.faults, "bot fault"),
        (trust.resignations, "resignation"),
        (trust.aborts, "abort"),
        (trust.forfeits, "forfeit"),
        (trust.no_shows, "no-show"),
        (trust.outages, "outage"),
    )
    if events := [counted(count, noun) for count, noun in counts if count]:
        yield Note("on-trust", f"Only the referee's word stands for {listed(events)}.")
    if losses := [str(each.seq) for each in report.interventions if each.kind == "loss_accepted"]:
        yield Note(
            "lost-records",
            f"Records were lost before record {listed(losses)}, and the operator let play go on. "
            "The game that was first played may have gone otherwise.",
        )


def _open_seats(report: Report) -> Iterator[Note]:
    if unsigned := [seat for seat in report.seats if seat.name not in report.signed]:
        if any(seat.keys or seat.pinned for seat in report.seats):
            text = " ".join(map(_unsigned_acts, unsigned))
        else:
            text = "No player signed, so the moves are the referee's word."
        yield Note("unsigned-moves", text)
    unpinned = [seat for seat in report.seats if seat.keys and not seat.pinned]
    if unpinned:
        who = "ID" if all(seat.player for seat in unpinned) else "NAME"
        yield Note(
            "unpinned-players",
            f"You pinned no key for {listed(seat.name for seat in unpinned)}, so the referee could "
            f"have signed in their name. Give each player's key with --player {who}=KEY.",
        )
    for seat in unpinned:
        for key in seat.added_keys:
            yield Note(
                "added-key",
                f"The key {key} was added for {seat.name} on the token alone. No earlier key "
                "vouches for it, so what it signed is the referee's word.",
            )


def _unsigned_acts(seat: SeatReport) -> str:
    if not seat.acts:
        return f"{seat.name} never acted, so nothing here is their own word."
    if not seat.signed_acts:
        return f"{seat.name} signed nothing, so those moves are the referee's word."
    unsigned = f"{seat.acts - seat.signed_acts} of {seat.acts} acts"
    return f"{seat.name} did not sign {unsigned}, so those are the referee's word."


def _open_deal(report: Report, table: Table) -> Iterator[Note]:
    created = table.created
    if created.deal != "committed":
        source = f", from the seed {created.seed}" if created.seed else ""
        yield Note("stated-deal", f"It is a stated deal{source}: no claim of fairness is made.")
    elif table.state and not report.nonces:
        yield Note(
            "no-nonces", "No player added a nonce, so the operator could have picked the deal."
        )
    elif table.state:
        yield Note(
            "commitment",
            f"The deal is fair to a player who added a nonce after seeing the commitment "
            f"{created.commitment}. Only they can say that they did.",
        )
    if others := [game for game in created.mirrors if game != report.game]:
        yield Note("mirrored", f"The deal is shared with {counted(len(others), 'other game')}.")
