import assert from "node:assert/strict";
import { test } from "node:test";
import { Groups } from "../../frontend/static/tagloom/js/workspace/groups.js";

const choices = [["day", "noon"], ["night"]];
const groups = new Groups([{ name: "time", exclusive: true, required: true, choices }]);
/** @param {string} tag */
const yes = (tag) => ({ tag, value: true, source: "typed" });

test("a yes takes back the yeses that it excludes, also implied ones", () => {
  const changes = groups.complete([yes("night")], ["noon", "cat"]);
  assert.deepEqual(changes, [{ tag: "noon", value: null, source: "changed" }, yes("night")]);
});

test("of two rivals in one step the last wins", () => {
  assert.deepEqual(groups.complete([yes("day"), yes("night")], []), [yes("night")]);
});

test("a tag that implies a member meets a required group", () => {
  assert.equal(groups.unmet(["cat"]).length, 1);
  assert.equal(groups.unmet(["noon"]).length, 0);
});

test("a yes excludes its rivals from being copied", () => {
  const copyable = ["noon", "night", "cat"].filter((tag) => !groups.isExcluded(tag, ["night"]));
  assert.deepEqual(copyable, ["night", "cat"]);
});
