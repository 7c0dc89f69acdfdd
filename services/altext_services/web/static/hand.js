// The cards that this tab holds: the one in view, and the next, so that it appears with no wait.

import { send } from "./api.js";
import { save, unsaved } from "./outbox.js";
import { state } from "./state.js";

const SIZE = 2;
const LEASE_SECONDS = 60;
const MOST_UNDONE = 100;

export class Hand {
  cards = [];
  past = [];
  waiting = null;
  failure = null;
  withGuess = false;
  #queue = Promise.resolve();

  answer(word) {
    const card = this.cards.shift();
    this.past = [...this.past.slice(1 - MOST_UNDONE), card];
    save([{ id: card.id, ...word }]);
  }

  undo() {
    const card = this.past.pop();
    this.cards = [card, ...this.cards.filter((other) => other.id !== card.id)];
    save([{ id: card.id, retract: true }]);
  }

  /** Renew the leases and draw what is missing. Says whether the card in view has gone to somebody else. */
  refill() {
    return this.#inTurn(async () => {
      const sending = new Set(unsaved().map((label) => label.id));
      const checked = this.cards.filter((card) => !sending.has(card.id));
      try {
        const answer = await this.#claim(Math.max(0, SIZE - this.cards.length));
        const kept = new Map(answer.kept.map((card) => [card.id, card]));
        const unsent = new Set(unsaved().map((label) => label.id));
        const [inView] = this.cards;
        this.cards = this.cards.filter((card) => !checked.includes(card) || kept.has(card.id) || unsent.has(card.id));
        const lost = inView !== this.cards[0];
        this.cards.forEach((card) => Object.assign(card, kept.get(card.id)));
        this.cards.push(...answer.queries.filter(({ id }) => !this.cards.some((card) => card.id === id)));
        Object.assign(this, { waiting: answer.waiting, failure: null });
        return lost;
      } catch (error) {
        this.failure = error;
        return false;
      }
    });
  }

  /** Give the cards back. A tab that is closing cannot wait for its turn. */
  release({ atOnce = false } = {}) {
    const giveBack = () => {
      Object.assign(this, { cards: [], waiting: null });
      // If this is lost, the leases simply run out.
      return this.#claim(0).catch(() => {});
    };
    return atOnce ? giveBack() : this.#inTurn(giveBack);
  }

  #inTurn(step) {
    return (this.#queue = this.#queue.then(step));
  }

  #claim(count) {
    const keep = [...new Set([...this.cards, ...unsaved()].map(({ id }) => id))].slice(0, 1000);
    const { name: annotator, holder } = state;
    const claim = { annotator, holder, count, keep, seconds: LEASE_SECONDS, guess: this.withGuess };
    return send("POST", "queries/claim", claim, { keepalive: true });
  }
}
