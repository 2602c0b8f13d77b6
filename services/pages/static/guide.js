// What teaches the game and tells how it ended. It fills `#guide`, `#ending` and `#help`.

/**
 * Called after each draw. `scene` is the position on the table, `live` says that it is the game's
 * latest, and `refresh` draws the page again. While a turn is being built, `scene` is the previewed
 * position and `scene.previewed` lists the moves that are not yet confirmed.
 */
export function showGuide() {}
