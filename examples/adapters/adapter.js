// An adapter for `certify engine`, to copy. The protocol is in docs/protocol.md.
//
//     certify engine --game baccarat -- node adapter.js
//
// Keep the first part, and have it call your own game in place of the second.
"use strict";

const readline = require("node:readline");

// The protocol

/** Stands in for your game's shoe or generator. */
class Deal {
  used = 0;

  constructor(values) {
    this.values = values;
  }

  draw() {
    if (this.used === this.values.length) throw new Error("the deal has run out");
    return this.values[this.used++];
  }
}

// Money is whole cents in a BigInt, because a Number cannot hold 0.95.
function toCents(text) {
  const [whole, part = ""] = text.split(".");
  if (part.length > 2) throw new Error(`${text} is not whole cents`);
  return BigInt(whole + part.padEnd(2, "0"));
}

function toText(cents) {
  return `${cents / 100n}.${String(cents % 100n).padStart(2, "0")}`;
}

function answer(request) {
  const deal = new Deal(request.deal);
  const game = new Baccarat(() => deal.draw());
  const payouts = request.bets.map(({ bet, stake }) => toText(game.payout(bet, toCents(stake))));
  return { round: request.round, used: deal.used, payouts };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  process.stdout.write(JSON.stringify(answer(JSON.parse(line))) + "\n");
});

// Your game. This stand-in plays one round of the table `baccarat`.

// Net wins are in hundredths of the stake.
const [LOSE, LOSE_HALF, PUSH] = [-100, -50, 0];
const BONUS_BY_LEAD = { 4: 100, 5: 200, 6: 400, 7: 600, 8: 1000, 9: 3000 };

const rank = (card) => "A23456789TJQK".indexOf(card[0]) + 1;
const points = (card) => (rank(card) < 10 ? rank(card) : 0);
const total = (cards) => cards.reduce((sum, card) => sum + points(card), 0) % 10;
const byLead = (lead, win, tie) => (lead > 0 ? win : lead === 0 ? tie : LOSE);

function bankerDraws(banker, third) {
  switch (banker) {
    case 3: return third !== 8;
    case 4: return third >= 2 && third <= 7;
    case 5: return third >= 4 && third <= 7;
    case 6: return third >= 6 && third <= 7;
    default: return banker <= 2;
  }
}

class Baccarat {
  constructor(draw) {
    const player = (this.player = [draw()]);
    const banker = (this.banker = [draw()]);
    player.push(draw());
    banker.push(draw());
    this.natural = total(player) >= 8 || total(banker) >= 8;
    if (this.natural) return;
    if (total(player) <= 5) {
      player.push(draw());
      if (bankerDraws(total(banker), points(player[2]))) banker.push(draw());
    } else if (total(banker) <= 5) {
      banker.push(draw());
    }
  }

  bonus(lead) {
    return this.natural ? byLead(lead, 100, PUSH) : (BONUS_BY_LEAD[lead] ?? LOSE);
  }

  netWin(bet) {
    const { player, banker } = this;
    const lead = total(player) - total(banker);
    const dragonLead = rank(player[0]) - rank(banker[0]);
    switch (bet) {
      case "player": return byLead(lead, 100, PUSH);
      case "banker": return byLead(-lead, 95, PUSH);
      case "tie": return lead === 0 ? 800 : LOSE;
      case "player-pair": return rank(player[0]) === rank(player[1]) ? 1100 : LOSE;
      case "banker-pair": return rank(banker[0]) === rank(banker[1]) ? 1100 : LOSE;
      case "player-bonus": return this.bonus(lead);
      case "banker-bonus": return this.bonus(-lead);
      case "big": return player.length + banker.length > 4 ? 54 : LOSE;
      case "small": return player.length + banker.length === 4 ? 150 : LOSE;
      case "dragon": return byLead(dragonLead, 100, LOSE_HALF);
      case "tiger": return byLead(-dragonLead, 100, LOSE_HALF);
      case "dragon-tiger-tie": return dragonLead === 0 ? 1000 : LOSE;
      default: throw new Error(`unknown bet: ${bet}`);
    }
  }

  /** In cents, rounded down. */
  payout(bet, stake) {
    return (stake * BigInt(100 + this.netWin(bet))) / 100n;
  }
}
