import { expect, test } from "bun:test";
import { compile } from "../../build/compile.ts";
import { repository, Team } from "../support/team.ts";

test("the trimmed runtime reads a time in any zone, whatever the user's language", async () => {
  await using team = new Team();
  const entry = team.write(
    "probe.ts",
    `import { resetTime } from "${repository}/src/pane/screen/reset-time.ts";
    const at = resetTime("resets 9pm (Asia/Kathmandu)", Date.UTC(2027, 0, 5));
    console.log(new Date(at).toISOString(), "a".localeCompare("B"));`,
  );
  await compile(entry, `${team.project}/probe`);
  const probe = await team.spawn([`${team.project}/probe`], { env: { LC_ALL: "ja_JP.UTF-8" } }).done;
  expect(probe).toMatchObject({ code: 0, stdout: "2027-01-05T15:15:00.000Z -1\n" });
});
