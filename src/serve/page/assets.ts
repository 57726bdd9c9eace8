/** The browser's files, as text: embedded in the executable, and served from source with no build step. */
import apiJs from "./client/api.js" with { type: "text" };
import baseCss from "./client/base.css" with { type: "text" };
import bodyJs from "./client/body.js" with { type: "text" };
import composerCss from "./client/composer.css" with { type: "text" };
import composerJs from "./client/composer.js" with { type: "text" };
import conversationJs from "./client/conversation.js" with { type: "text" };
import domJs from "./client/dom.js" with { type: "text" };
import headingJs from "./client/heading.js" with { type: "text" };
import iconSvg from "./client/icon.svg" with { type: "text" };
import indexHtml from "./client/index.html" with { type: "text" };
import keysJs from "./client/keys.js" with { type: "text" };
import layoutCss from "./client/layout.css" with { type: "text" };
import listsCss from "./client/lists.css" with { type: "text" };
import listsJs from "./client/lists.js" with { type: "text" };
import liveJs from "./client/live.js" with { type: "text" };
import mainJs from "./client/main.js" with { type: "text" };
import markerJs from "./client/marker.js" with { type: "text" };
import messagesCss from "./client/messages.css" with { type: "text" };
import routeJs from "./client/route.js" with { type: "text" };
import rowJs from "./client/row.js" with { type: "text" };
import rowsJs from "./client/rows.js" with { type: "text" };
import sessionJs from "./client/session.js" with { type: "text" };
import storageJs from "./client/storage.js" with { type: "text" };
import timelineJs from "./client/timeline.js" with { type: "text" };
import wordsJs from "./client/words.js" with { type: "text" };

export const assets: Record<string, string> = {
  "api.js": apiJs,
  "base.css": baseCss,
  "body.js": bodyJs,
  "composer.css": composerCss,
  "composer.js": composerJs,
  "conversation.js": conversationJs,
  "dom.js": domJs,
  "heading.js": headingJs,
  "icon.svg": iconSvg,
  "index.html": indexHtml,
  "keys.js": keysJs,
  "layout.css": layoutCss,
  "lists.css": listsCss,
  "lists.js": listsJs,
  "live.js": liveJs,
  "main.js": mainJs,
  "marker.js": markerJs,
  "messages.css": messagesCss,
  "route.js": routeJs,
  "row.js": rowJs,
  "rows.js": rowsJs,
  "session.js": sessionJs,
  "storage.js": storageJs,
  "timeline.js": timelineJs,
  "words.js": wordsJs,
};
