import assert from "node:assert/strict";
import { test } from "node:test";
import { Names } from "../../frontend/static/tagloom/js/workspace/names.js";

test("merged tags are followed, retired ones dropped, and unheard-of ones kept", () => {
  const names = new Names();
  names.learn(["cat", "dog", "sun"].map((name) => [name, "", []]));
  names.learn([["cat", "", ["dog"]]]);
  assert.deepEqual(names.follow(["dog", "cat", "sun", "new"]), ["cat", "new"]);
});
