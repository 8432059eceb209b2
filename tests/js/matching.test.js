import assert from "node:assert/strict";
import { test } from "node:test";
import { TagIndex } from "../../frontend/static/tagloom/js/shared/matching.js";

const index = (...names) => new TagIndex(names.map((name) => [name, "", []]));
const found = (tags, query, likely) => tags.find(query, 10, likely).map(({ name }) => name);

test("any part of a name matches, the closest first", () => {
  const tags = index("woman", "old man", "mango", "sky", "Man");
  assert.deepEqual(found(tags, " MAN"), ["Man", "mango", "old man", "woman"]);
});

test("among equally close names the likelier comes first", () => {
  assert.deepEqual(found(index("sea", "seal", "seagull", "house"), "se", ["house", "seagull"]), [
    "seagull",
    "sea",
    "seal",
    "house",
  ]);
});

test("accents are ignored in search, but tell tags apart", () => {
  const tags = index("pâte", "pâté");
  assert.deepEqual(found(tags, "pate"), ["pâte", "pâté"]);
  assert.deepEqual(found(tags, "pa\u0302te\u0301"), ["pâté", "pâte"]);
  assert.ok(!tags.find("pate", 1)[0].exact && tags.find("PÂTE", 1)[0].exact);
});

test("one slip is forgiven, and two are not", () => {
  const tags = index("polar bear", "african elephant", "cat");
  for (const slip of ["elephnat", "elepant", "eleephant", "elefhant", "leephant", "elephants"]) {
    assert.deepEqual(found(tags, slip), ["african elephant"], slip);
  }
  assert.deepEqual(found(tags, "elefant"), []);
  assert.deepEqual(found(tags, "cats"), ["cat"]);
  assert.deepEqual(found(tags, "cot"), []);
});

test("an alias finds its tag, once", () => {
  const [match, ...others] = new TagIndex([["car", "", ["automobile", "auto"]]]).find("auto", 10);
  assert.deepEqual([match.name, match.via, match.exact, others], ["car", "auto", true, []]);
});
