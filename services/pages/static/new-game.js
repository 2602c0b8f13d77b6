// Starting a game: as a visitor of an open server, as the operator, or once more after a game.

import { signedIn, signUp } from "./account.js";
import { call } from "./api.js";
import { createOnce } from "./creating.js";
import { field, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import {
  clockFields,
  nameInput,
  planOf,
  requestOf,
  rulesFields,
  seatsFields,
} from "./game-form.js";
import { keepSeats } from "./invitations.js";
import { notify } from "./notice.js";
import { asOperator, operatorField } from "./operator.js";
import { PLAYED_BY, showSeats } from "./seating.js";
import { sitePath } from "./site.js";
import { thisTab } from "./storage.js";
import { operatorToken, seatLink } from "./tokens.js";

const OPERATORS_SEATS = [{ name: "Red" }, { name: "Blue", bot: "greedy" }];

/** The plan is kept until the server answers, so that the form has it again after a reload. */
async function start(form, plan, token, starterSits) {
  const alone = starterSits && plan.seats.filter((seat) => !seat.bot).length === 1;
  thisTab.set(`plan:${form}`, plan);
  try {
    const seated = await createOnce("/v1/games", token, requestOf(plan, !alone || !!plan.clock));
    thisTab.set(`plan:${form}`, null);
    keepSeats(seated.game, seated.seats);
    return seated;
  } catch (error) {
    if (!error.passing) thisTab.set(`plan:${form}`, null);
    throw error;
  }
}

const unanswered = (form, plan) => thisTab.get(`plan:${form}`) ?? plan;

/** `sitter` is the name of the seat that the operator will take, if that is known. */
export function openOperatorsGame(created, wanted = { seats: OPERATORS_SEATS }, sitter = null) {
  const plan = unanswered("operator", wanted);
  const known = Boolean(operatorToken());
  const content = [
    !known && html("p", {}, "This needs the operator's token. If you have none, ask for a link."),
    !known && operatorField(),
    seatsFields(plan.seats, true),
    rulesFields(plan),
    clockFields(plan),
    known && operatorField(),
  ];
  const form = openDialog("New game", content, "Start", async (values) => {
    const chosen = planOf(values, plan);
    const sits = chosen.seats.some(({ name, bot }) => name === sitter && !bot);
    const seated = await asOperator(values, (token) => start("operator", chosen, token, sits));
    const [only, ...more] = seated.seats.filter((seat) => !seat.bot);
    if (sits && only.token && !more.length) location.assign(seatLink(seated.game, only.token));
    else showSeats(seated);
    created();
  });
  form.elements.operator.required = true;
}

/** `me` is null for a visitor who is no player yet. `opponents` sit after them. */
export function openVisitorsGame(title, me, { opponents, ...options }, created) {
  const slot = `${title}:${opponents.map(({ player }) => player)}`;
  const plan = unanswered(slot, { ...options, seats: [{}, ...opponents] });
  const name = nameInput("me");
  name.required = true;
  const [, second, ...further] = seatsFields(plan.seats, false);
  const more = html(
    "details",
    { open: plan.seats.length > 2 || Boolean(plan.clock) },
    html("summary", {}, "More players, or a clock"),
    html("div", { class: "stack" }, further, clockFields(plan)),
  );
  const content = [
    me ? html("p", {}, "You play as ", html("bdi", {}, me.name), ".") : field("Your name", name),
    second,
    rulesFields(plan),
    more,
  ];
  openDialog(title, content, "Start", async (values) => {
    // An earlier press may have made the player, and then failed to make the game.
    const player = (await signedIn()) ?? (await signUp(me?.name ?? name.value));
    name.disabled = true;
    const mine = { name: player.name, player: player.player };
    const chosen = planOf(values, { ...plan, seats: plan.seats.with(0, mine) });
    const seated = await start(slot, chosen, player.token, true);
    if (seated.seats.some((seat) => seat.token)) showSeats(seated, player.player);
    else location.assign(sitePath(`/games/${seated.game}`));
    created();
  });
}

/** Opens the form with the seats and the options of `view`. `token` is its viewer's. */
export async function playAgain(view, token = null) {
  try {
    const [{ open }, { summary, bots }, me] = await Promise.all([
      call("/v1/about"),
      call(`/v1/games/${view.game}/summary`, { token }),
      signedIn(),
    ]);
    const seats = summary.players.map(({ name, bot, player }) => {
      if (!bot) return { name, player };
      const standard = Object.values(PLAYED_BY).some((plain) => name.startsWith(plain));
      return { name: standard ? "" : name, bot: bots[name] ?? "greedy" };
    });
    const { variant, board, clock } = view;
    const options = { variant, board: board.id, clock, private: view.private };
    const mine = seats.find(({ name }) => name === view.viewer);
    if (open && (mine?.player || !operatorToken())) {
      const others = seats.filter((seat) => seat !== mine && !(me && seat.player === me.player));
      const opponents = others.slice(others.length === seats.length ? 1 : 0);
      openVisitorsGame("Play again", me, { ...options, opponents }, () => {});
    } else {
      openOperatorsGame(() => {}, { ...options, seats }, view.viewer);
    }
  } catch (error) {
    notify(error.message);
  }
}
