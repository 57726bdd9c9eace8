/** The browser's files, as text. build/web.ts makes the bundle. */
import css from "../../../dist/web/main.css.txt" with { type: "text" };
import js from "../../../dist/web/main.js.txt" with { type: "text" };
import icon from "../../web/icon.svg" with { type: "text" };
import html from "../../web/index.html" with { type: "text" };

export const assets: Record<string, string> = {
  "index.html": String(html),
  "icon.svg": icon,
  "main.css": css,
  "main.js": js,
};
