// The director's decisions about a round, or about the whole tournament.

import { clockRow, decide, reasonField, says, warns } from "./desk-forms.js";
import { clockFrom } from "./game-form.js";
import { counted, roundName, stillIn } from "./tournament-words.js";

const withReason = (values) => ({ reason: values.get("reason") });
export const nextRound = (tournament) => roundName(tournament, tournament.round + 1).toLowerCase();

export function whatPairingStarts({ check_in, cardboard, clock }) {
  if (cardboard) return "Everyone sees their table at once.";
  if (!check_in) return `The games ${clock ? "and their clocks " : ""}start at once.`;
  const minutes = counted(Number((check_in / 60_000).toFixed(1)), "minute");
  return `Everyone then has ${minutes} to check in. Whoever doesn't forfeits their table.`;
}

export const showLatest = () => location.replace("#latest");

export function pair(tournament) {
  const form = decide({
    title: `Pair ${nextRound(tournament)}`,
    content: [
      says(`${stillIn(tournament).length} entrants are in. ${whatPairingStarts(tournament)}`),
      says("You can take the pairing back until somebody moves or a result is in."),
      tournament.bracket.length > 0 &&
        tournament.round > 0 &&
        warns("After that, the winners of the last round can't be corrected."),
    ],
    action: "Pair",
    route: "rounds",
    bodyFrom: () => ({}),
    done: showLatest,
  });
  form.querySelector(".primary").focus();
}

export const takeBack = (tournament) =>
  decide({
    title: `Take back the pairing of ${roundName(tournament).toLowerCase()}`,
    content: [
      warns("Its games end for good, and its check-ins, byes and forfeits are void."),
      reasonField(),
    ],
    action: "Take it back",
    route: "take-backs",
    bodyFrom: withReason,
  });

export const pauseRound = () =>
  decide({
    title: "Pause the round",
    content: [says("All clocks stop, and nobody can move until you resume."), reasonField(false)],
    action: "Pause",
    route: "pause",
    bodyFrom: withReason,
  });

export const resumeRound = () =>
  decide({
    title: "Resume the round",
    content: says("The clocks run again at once."),
    action: "Resume",
    route: "resume",
    bodyFrom: () => ({}),
  })
    .querySelector(".primary")
    .focus();

export const setClock = ({ clock }) =>
  decide({
    title: "The clock of the coming rounds",
    content: [says("Games that are already paired keep theirs."), clockRow(clock)],
    action: "Set the clock",
    route: "clock",
    bodyFrom: (values) => ({ clock: clockFrom(values) }),
  });

export const stop = (tournament) =>
  decide({
    title: "End the tournament early",
    content: [
      warns(
        "No more rounds will be paired, and this can't be undone.",
        tournament.status === "playing" && " The open tables still play to their end.",
      ),
      reasonField(),
    ],
    action: "End it",
    route: "stop",
    bodyFrom: withReason,
  });

export const runBots = () =>
  decide({
    title: "Let the bots play on",
    content: says("Every round is then paired and played, to the end of the tournament."),
    action: "Play on",
    route: "run",
    bodyFrom: () => ({}),
  });
