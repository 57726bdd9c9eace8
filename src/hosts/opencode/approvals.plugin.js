// Written by `belay setup`, which will overwrite changes. It lets agents send and read mail without asking.
const patterns = ["belay send *"];

export const BelayApprovals = async () => ({
  async config(config) {
    const { bash, "*": general } = config.permission ?? {};
    const rules = Object.entries(typeof bash === "string" ? { "*": bash } : (bash ?? {}));
    const fallback = rules.findIndex(([pattern]) => pattern === "*");
    // Only a question is answered: a shell that is allowed or denied stays so.
    if ((rules[fallback]?.[1] ?? general) !== "ask") return;
    // The last rule that matches wins, so the user's own come after these.
    rules.splice(fallback + 1, 0, ...patterns.map((pattern) => [pattern, "allow"]));
    config.permission.bash = Object.fromEntries(rules);
  },
});
