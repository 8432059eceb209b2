import assert from "node:assert/strict";
import { test } from "node:test";
import { sameName, TagIndex } from "../../frontend/static/tagloom/js/workspace/matching.js";

test("any part of a name matches, the closest first", () => {
  const index = new TagIndex(["woman", "old man", "mango", "sky", "Man"]);
  assert.deepEqual(index.find(" MAN", 10), ["Man", "mango", "old man", "woman"]);
});

test("accents are ignored in search, but tell tags apart", () => {
  assert.deepEqual(new TagIndex(["pâte", "pâté"]).find("pate", 10), ["pâte", "pâté"]);
  assert.equal(new TagIndex(["pâte", "pâté"]).find("pâté", 1)[0], "pâté");
  assert.ok(sameName("Cafe\u0301 ", "caf\u00e9") && !sameName("pâte", "pâté"));
});
