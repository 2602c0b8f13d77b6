"""The stated limits. Input past one of them is refused at once."""

# Stored logs and archives are read by these, so they are part of the format and never change.
# To be stricter with new input, give it a limit of its own below.
NAME_LENGTH = 40
MOVE_LENGTH = 400
REASON_LENGTH = 400
NONCE_LENGTH = 128
REF_LENGTH = 200
SEARCH_LENGTH = 100
METADATA_ITEMS = 16
METADATA_KEY_LENGTH = 40
METADATA_VALUE_LENGTH = 200
VOUCHERS = 16
CHECK_IN_MS = ADDED_TIME_MS = 365 * 24 * 60 * 60 * 1000
PACK_BYTES = 1024 * 1024
GAME_FILE_BYTES = 32 * 1024 * 1024
RECORDS = 10_000
NESTING = 32
ENTRANTS = 1024
SWISS_ROUNDS = 50
BOT_LENGTH = 200
TOURNAMENT_POINTS = 1_000_000
ARCHIVE_BYTES = 1024 * 1024 * 1024
TOURNAMENT_LOG_BYTES = 256 * 1024 * 1024

# Nothing stored depends on these.
REQUEST_BYTES = 64 * 1024
ENTRANTS_FILE_BYTES = 4 * 1024 * 1024
WORKBOOK_BYTES = 16 * 1024 * 1024
WORKBOOK_CELLS = 250_000
