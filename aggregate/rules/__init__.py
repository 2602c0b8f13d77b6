"""The rules, as all other code sees them."""

from littletown.aggregate.rules.v1.absence import default_move as default_move
from littletown.aggregate.rules.v1.deal import commitment_to as commitment_to
from littletown.aggregate.rules.v1.deal import fresh_decks as fresh_decks
from littletown.aggregate.rules.v1.decide import advance as advance
from littletown.aggregate.rules.v1.decide import decide as decide
from littletown.aggregate.rules.v1.decide import legal_moves as legal_moves
from littletown.aggregate.rules.v1.decide import spelled_out as spelled_out
