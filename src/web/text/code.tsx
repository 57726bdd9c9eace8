import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import type { ComponentChild } from "preact";
import { CopyButton } from "../parts/buttons.tsx";

/** Highlighting blocks the page, and on one long line its time grows with the square. */
const highlightedCharactersMax = 30_000;
const highlightedLineMax = 1_000;

type Lowlight = ReturnType<typeof createLowlight>;
type Piece = ReturnType<Lowlight["highlight"]>["children"][number];

let lowlight: Lowlight | undefined;

function draw(piece: Piece): ComponentChild {
  if (piece.type === "text") return piece.value;
  if (piece.type !== "element") return null;
  return <span class={(piece.properties.className as string[]).join(" ")}>{piece.children.map(draw)}</span>;
}

function highlighted(text: string, language: string): ComponentChild {
  if (!lowlight) {
    lowlight = createLowlight({ bash, c, diff, go, ini, java, json, python, rust, sql, typescript, xml, yaml });
    lowlight.registerAlias({ typescript: ["js", "jsx", "javascript"], c: ["cpp", "c++"], bash: ["shell", "console"] });
  }
  const isSmall =
    text.length <= highlightedCharactersMax && text.split("\n").every(({ length }) => length <= highlightedLineMax);
  return isSmall && lowlight.registered(language) ? lowlight.highlight(language, text).children.map(draw) : text;
}

/** `exact` is what a copy gives. A block that may be cut short has none. */
export function CodeBlock({ text, language, exact }: { text: string; language: string; exact?: () => string }) {
  return (
    <div class="code" dir="ltr">
      <pre>
        <code>{highlighted(text, language)}</code>
      </pre>
      {exact && <CopyButton label="Copy code" text={exact} />}
    </div>
  );
}
