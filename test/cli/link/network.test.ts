/** Servers that reset connections, or leave requests unanswered. */
import { expect, test } from "bun:test";
import { expectError } from "../../support/expect.ts";
import { Machine, Nats } from "../../support/linked.ts";
import { relay } from "../../support/nats-relay.ts";
import { startTeam } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

test("a refusal is reported as one, though the connection is reset behind it", async () => {
  await using team = await startTeam();
  // A reset can overtake the refusal, and then the link rightly tries again.
  let resets = 2;
  using front = await relay(await Nats.start(team), (_, link) => {
    link.write("-ERR 'Authorization Violation'\r\n", () => resets-- > 0 && link.resetAndDestroy());
    return "";
  });
  expectError(await team.start(["hub", "link", front.url]).done, 3, "refused the credentials");
});

test("a request for a consumer that is never answered does not hold up the mail", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  // Each of these would cost twice as long as the one before, if the link waited for it to time out.
  let unanswered = 6;
  using front = await relay(nats, (text) => (text.includes("CONSUMER.CREATE") && unanswered-- > 0 ? "" : text));
  const desk = await new Machine(team, "desk").connect([nats.url]);
  await desk.join("ana");
  const laptop = await new Machine(team, "laptop").connect([front.url]);
  await laptop.sees("ana");
  expect(unanswered).toBeLessThan(0);
  await waitFor(
    "a consumer for each link",
    async () => (await client.manager.streams.info("belay-default")).state.consumer_count === 2,
  );
});
