import assert from "node:assert/strict";
import { test } from "node:test";
import { MAIN, Slots } from "../../frontend/static/tagloom/js/workspace/slots.js";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const ranking = (letters) => [...letters].map((tag) => ({ tag, score: 0, source: "rbm" }));
const layout = (slots) => slots.places.map((held) => held?.tag ?? ".").join("");

function started() {
  const slots = new Slots();
  slots.update(ranking(LETTERS), () => false);
  return slots;
}

test("the best fifteen fill the main places", () => {
  assert.equal(layout(started()), "abcdefghijklmno.....");
});

test("only an answered place changes", () => {
  const slots = started();
  slots.update(ranking(LETTERS), (tag) => tag === "c");
  assert.equal(layout(slots), "abpdefghijklmno.....");
});

test("a change of mind goes to the extra places", () => {
  const slots = started();
  slots.update(ranking(`zy${LETTERS.slice(0, 24)}`), () => false);
  assert.equal(layout(slots), "abcdefghijklmnozy...");
});

test("full extra places give way once they are no longer among the best", () => {
  const slots = started();
  slots.update(ranking("vwxyz"), () => false);
  slots.update(ranking("uvwyz"), () => false);
  assert.equal(layout(slots).slice(MAIN), "vwuyz");
});

test("a stand-in that nobody has read makes room for the fresh best", () => {
  const slots = started();
  const isAnswered = (tag) => tag === "a";
  slots.update(ranking(LETTERS), isAnswered);
  slots.update(ranking(`z${LETTERS.slice(0, 25)}`), isAnswered, (place) => place === 0);
  assert.equal(layout(slots), "zbcdefghijklmno.....");
});
