"""Bots: the built-in ones, other people's, and the ways to seat them."""

from littletown.services.bots.bot import Bot as Bot
from littletown.services.bots.built_ins import BUILT_IN as BUILT_IN
from littletown.services.bots.built_ins import built_in as built_in
from littletown.services.bots.local import play_seats as play_seats
from littletown.services.bots.specs import check_bot as check_bot
from littletown.services.bots.specs import is_code as is_code
