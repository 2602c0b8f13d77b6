"""The entrants file, as spreadsheets save it and as people type it. `reading` is the way in."""
